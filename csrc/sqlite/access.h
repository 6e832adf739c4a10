/* The file calls that a copy of a database needs and Lua lacks. On Windows they do nothing. */
#ifndef HS_SQLITE_ACCESS_H
#define HS_SQLITE_ACCESS_H

#include "base/base.h"

/* Makes an empty file or folder that is open to those who may use `model`, or to its owner alone if
 * there is no such file. It is no more open than `replaced`, if that exists. On failure these set
 * errno. */
HS_INTERNAL bool hs_create_like(const char *path, const char *model, const char *replaced,
                                bool is_folder);

/* Makes a folder's names survive a power cut. */
HS_INTERNAL bool hs_flush_names(const char *folder);

#endif
