#include "os/process.h"

#ifdef _WIN32
size_t hs_os_process_id(void) {
    return 0; /* nothing forks there */
}
#else
#include <unistd.h>

size_t hs_os_process_id(void) {
    return (size_t)getpid();
}
#endif
