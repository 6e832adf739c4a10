/* The backups beside a file, of which there are at most ten.
 *
 * The first five are `<file>.bak` and `.bak.1` to `.bak.4`, and are never replaced. Later ones pass
 * through `.bak.new1`, the newest, to `.bak.new5`. No suffix is longer than the temporary's, so a
 * file that can be written can be backed up. */
#ifndef HS_BACKUP_H
#define HS_BACKUP_H

#include "store/file.h"

/* Sees to it that a backup of the claimed file holds `content`. Sets `made` to the path of the new
 * backup, or to "" if there was one already or the call fails. Never gives HS_UNCERTAIN. */
HS_INTERNAL hs_status hs_back_up(const hs_claim *claim, const hs_buffer *content, hs_path *made,
                                 hs_error *error);

#endif
