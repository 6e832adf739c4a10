/* Who may use a file that replaces another, on POSIX systems. */
#ifndef _WIN32

#include "os/posix_shared.h"

typedef enum access_list_result {
    ACCESS_LIST_NONE,
    ACCESS_LIST_COPIED,
    ACCESS_LIST_FAILED /* with errno set */
} access_list_result;

#ifdef __linux__

#include <endian.h>
#include <sys/xattr.h>

#define ACCESS_LIST_NAME "system.posix_acl_access"

enum { TAG_NAMED_USER = 2, TAG_OWNING_GROUP = 4, MAX_ACCESS_ENTRIES = 512 };

/* As Linux stores it: little-endian, and in the order of the tags, so the owner's entry is first.
 */
typedef struct access_list {
    uint32_t version;
    struct {
        uint16_t tag, rights;
        uint32_t id;
    } entries[MAX_ACCESS_ENTRIES + 1];
} access_list;

/* The list speaks of "the owner" and "the group", which may now be others. The old owner stays in
 * by name, and a new group gets no more than everyone has. Returns the new size. */
static size_t adapt_access_list(access_list *list, size_t size, const struct stat *old,
                                const struct stat *now) {
    size_t count = (size - sizeof list->version) / sizeof list->entries[0];
    bool owner_is_in = old->st_uid == now->st_uid;
    for (size_t i = 0; i < count; i++) {
        int tag = le16toh(list->entries[i].tag);
        owner_is_in |= tag == TAG_NAMED_USER && le32toh(list->entries[i].id) == old->st_uid;
        if (tag == TAG_OWNING_GROUP && old->st_gid != now->st_gid) {
            list->entries[i].rights &= htole16(old->st_mode & 07);
        }
    }
    if (owner_is_in) {
        return size;
    }
    memmove(&list->entries[1], &list->entries[0], count * sizeof list->entries[0]);
    list->entries[1].tag = htole16(TAG_NAMED_USER);
    list->entries[1].id = htole32(old->st_uid);
    return size + sizeof list->entries[0];
}

static access_list_result copy_access_list(int file, const char *model, const struct stat *old,
                                           const struct stat *now) {
    access_list list;
    ssize_t size = getxattr(model, ACCESS_LIST_NAME, &list, sizeof list - sizeof list.entries[0]);
    if (size > (ssize_t)sizeof list.version) {
        size_t new_size = adapt_access_list(&list, (size_t)size, old, now);
        return fsetxattr(file, ACCESS_LIST_NAME, &list, new_size, 0) == 0 ? ACCESS_LIST_COPIED
                                                                          : ACCESS_LIST_FAILED;
    }
    if (size < 0 && errno != ENODATA && errno != ENOENT && !was_not_offered()) {
        return ACCESS_LIST_FAILED;
    }
    /* The folder may have handed down a list that the old file did not have. */
    return fgetxattr(file, ACCESS_LIST_NAME, NULL, 0) <= 0 ||
                   fremovexattr(file, ACCESS_LIST_NAME) == 0
               ? ACCESS_LIST_NONE
               : ACCESS_LIST_FAILED;
}

#else

static access_list_result copy_access_list(int file, const char *model, const struct stat *old,
                                           const struct stat *now) {
    (void)file, (void)model, (void)old, (void)now;
    return ACCESS_LIST_NONE;
}

#endif

/* Only root may give a file away, and some file systems have no modes: neither stops a save. The
 * file starts out as its owner's alone, and stays so if the rest is refused. */
bool hs_copy_access(int file, const char *model, const struct stat *old) {
    bool owned =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    struct stat now;
    if (fstat(file, &now) != 0) {
        return false;
    }
    mode_t mode = old->st_mode & (owned ? 07777 : 0777);
    access_list_result list = copy_access_list(file, model, old, &now);
    if (list == ACCESS_LIST_NONE && now.st_gid != old->st_gid) {
        mode_t shared = mode & mode >> 3 & 07; /* what both the group and the others had */
        mode = (mode & 0700) | shared << 3 | shared;
    }
    return (list != ACCESS_LIST_FAILED && fchmod(file, mode) == 0) || errno == EPERM ||
           errno == EACCES || was_not_offered();
}

#else
typedef int hs_posix_access_is_not_used; /* C wants something in every file */
#endif
