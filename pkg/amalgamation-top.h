/* libcuonce in two files, cuonce.h and cuonce.c. Its symbols stay inside the binary that holds it.
 */
#define CUONCE_API __attribute__((visibility("hidden")))
