/* CUDA's own copies to and from symbols, with the launch hook. */
#include "scenarios.h"

#include <list>

void delay(cudaStream_t stream)
{
    foreign_text.launch({nullptr, foreign_text.symbol, 0, A_WHILE}, stream);
    CUDA(cudaGetLastError());
}

void warm_up()
{
    IS(seen(job_text), "initial");
    IS(seen(foreign_text), "initial");
}

int main(int, char **argv)
{
    std::vector<scenario> all;
    std::list<std::string> titles;
    for (const auto subject :
         {first_use_scenarios, value_scenarios, order_scenarios, refusal_scenarios})
        for (scenario row : subject()) {
            if (job_by_extern)
                row.name = titles.emplace_back(std::string(row.name) + ", with -rdc").c_str();
            if (job_by_extern && !(row.where & REAL_WITH_RDC))
                row.where &= ~unsigned{REAL | TWO_GPUS};
            row.where &= ~REAL_WITH_RDC;
            all.push_back(row);
        }
    return run_scenarios(all.data(), all.size(), argv);
}
