/* A scope for C++, ended by its destructor. Include <cuonce.h>. */
#ifndef CUONCE_GUARD_H
#define CUONCE_GUARD_H

extern "C++" {

/* The linker keeps one file's std::optional<cuonce_guard>::emplace for all. So files whose scopes
   mean different things must have different types. */
#if defined(CUONCE_COVERS_ONE_FILE_)
namespace
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
inline namespace cuonce_per_thread_stream
#else
inline namespace cuonce_legacy_stream
#endif
{

/* cuonce_guard guard(&group, stream);
   cuonce_guard guard(&group, stream, cuonce_guard::exclusive);
   cuonce_guard guard(&group, stream, {CUONCE_WITH(gain, &value, sizeof value)});

   It throws nothing: check status(). The stream must outlive it. The constructors are always
   inlined, because the binary is that of the calling file. */
class cuonce_guard
{
public:
    enum exclusive_t { exclusive };

    __attribute__((always_inline)) cuonce_guard(cuonce_group *group, cuonce_stream stream)
        : status_(cuonce_begin(&scope_, group, stream))
    {
    }
    __attribute__((always_inline)) cuonce_guard(cuonce_group *group, cuonce_stream stream,
                                                exclusive_t)
        : status_(cuonce_begin_exclusive(&scope_, group, stream))
    {
    }
    template <size_t Count>
    __attribute__((always_inline)) cuonce_guard(cuonce_group *group_, cuonce_stream stream_,
                                                const cuonce_put (&puts_)[Count])
        : status_(cuonce_begin_with(&scope_, group_, stream_, puts_, Count))
    {
    }
    cuonce_guard(const cuonce_guard &) = delete;
    cuonce_guard &operator=(const cuonce_guard &) = delete;

    ~cuonce_guard()
    {
        if (open_)
            cuonce_end(&scope_);
    }

    /* What the begin returned. */
    cuonce_status status() const
    {
        return status_;
    }

    /* For CUONCE_PUT. */
    cuonce_scope *scope()
    {
        return &scope_;
    }

    /* Ends the scope now, for a caller that wants the status. */
    cuonce_status end()
    {
        open_ = false;
        return cuonce_end(&scope_);
    }

private:
    cuonce_scope scope_;
    cuonce_status status_;
    bool open_ = status_ == CUONCE_OK;
};
} // namespace
}

#endif
