#ifndef HS_OS_PROCESS_H
#define HS_OS_PROCESS_H

#include "base/base.h"

/* A number that differs between a process and the children that it forks. */
HS_INTERNAL size_t hs_os_process_id(void);

#endif
