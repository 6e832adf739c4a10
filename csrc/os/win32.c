#ifdef _WIN32

#ifndef _CRT_RAND_S
#define _CRT_RAND_S
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif

#include "os/os.h"

#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
/* On a network share, a handle that can only write is now and then denied. */
#define WRITE_ACCESS (GENERIC_READ | GENERIC_WRITE)
#define LONG_PREFIX L"\\\\?\\"
#define LONG_UNC_PREFIX L"\\\\?\\UNC"

enum {
    LONGEST_TRANSFER = 1 << 30,
    LONGEST_SHORT_PATH = MAX_PATH - 13, /* a folder must leave room for an 8.3 name */
    PREFIX_ROOM = 8,
    /* "Access denied" is also what a file says while it is being deleted or replaced. */
    DENIAL_PATIENCE_MS = 500
};

/* Points into itself, so it must not be copied. */
typedef struct wide_path {
    wchar_t *text;
    wchar_t room[PREFIX_ROOM + HS_MAX_PATH_BYTES];
} wide_path;

static bool narrow(const wchar_t *wide, char *text, int size) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) > 0;
}

static hs_status fail_windows(hs_error *error, hs_status status, const char *action,
                              const char *path) {
    DWORD code = GetLastError();
    wchar_t wide[200];
    char reason[3 * HS_COUNT_OF(wide)];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  code, 0, wide, HS_COUNT_OF(wide), NULL);
    while (length > 0 && wcschr(L".\r\n ", wide[length - 1])) {
        wide[--length] = L'\0';
    }
    if (length == 0 || !narrow(wide, reason, sizeof reason)) {
        hs_fail(error, status, "cannot %s %s: error %lu", action, path, (unsigned long)code);
    } else {
        hs_fail(error, status, "cannot %s %s: %s", action, path, reason);
    }
    SetLastError(code); /* a caller may still ask for the cause */
    return status;
}

static bool was_missing(void) {
    return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND;
}

static bool was_held(void) {
    DWORD code = GetLastError();
    return code == ERROR_SHARING_VIOLATION || code == ERROR_LOCK_VIOLATION ||
           code == ERROR_USER_MAPPED_FILE || code == ERROR_DELETE_PENDING;
}

static hs_status fail_as_reported(hs_error *error, const char *action, const char *path) {
    return fail_windows(error,
                        was_missing() ? HS_NOT_FOUND
                        : was_held()  ? HS_BUSY
                                      : HS_IO,
                        action, path);
}

/* A path that is not UTF-8 is taken in the system's code page, which is what os.getenv gives. */
static bool widen_in_full(const char *path, wide_path *wide) {
    wchar_t given[HS_MAX_PATH_BYTES];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, HS_MAX_PATH_BYTES) &&
        !MultiByteToWideChar(CP_ACP, 0, path, -1, given, HS_MAX_PATH_BYTES)) {
        return false;
    }
    wide->text = wide->room + PREFIX_ROOM;
    DWORD length = GetFullPathNameW(given, HS_MAX_PATH_BYTES, wide->text, NULL);
    if (length >= HS_MAX_PATH_BYTES) {
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    }
    return length > 0 && length < HS_MAX_PATH_BYTES;
}

/* Adds the prefix that lifts the limit of 260 characters, where that is needed. */
static bool widen(const char *path, wide_path *wide) {
    if (!widen_in_full(path, wide)) {
        return false;
    }
    if (wcslen(wide->text) > LONGEST_SHORT_PATH && wcsncmp(wide->text, LONG_PREFIX, 4) != 0) {
        bool is_unc = wide->text[0] == L'\\';
        const wchar_t *prefix = is_unc ? LONG_UNC_PREFIX : LONG_PREFIX;
        wide->text -= wcslen(prefix) - is_unc;
        wmemcpy(wide->text, prefix, wcslen(prefix));
    }
    return true;
}

/* With forward slashes, which the portable code expects and Windows accepts. */
static hs_status narrow_path(const wchar_t *wide, const char *given, hs_path *path,
                             hs_error *error) {
    if (!narrow(wide, path->text, sizeof path->text)) {
        return fail_windows(error, HS_IO, "find", given);
    }
    for (char *slash = strchr(path->text, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    return HS_OK;
}

static DWORD attributes_of(const char *path) {
    wide_path wide;
    return widen(path, &wide) ? GetFileAttributesW(wide.text) : INVALID_FILE_ATTRIBUTES;
}

static HANDLE create_file(const char *path, DWORD access, DWORD sharing, DWORD disposition,
                          DWORD flags) {
    wide_path wide;
    return widen(path, &wide)
               ? CreateFileW(wide.text, access, sharing, NULL, disposition, flags, NULL)
               : INVALID_HANDLE_VALUE;
}

/* Virus scanners, indexers and editors hold files for a moment, and so do other writers. */
typedef struct patience {
    double timeout;
    DWORD start, last_held;
    bool found_held;
} patience;

static patience start_waiting(double timeout) {
    DWORD now = GetTickCount();
    return (patience){timeout, now, now, false};
}

/* After a failed call: pauses and returns true if it is worth another try. */
static bool may_try_again(patience *wait) {
    DWORD now = GetTickCount();
    if (was_held()) {
        wait->last_held = now;
        wait->found_held = true;
    } else if (GetLastError() != ERROR_ACCESS_DENIED ||
               now - wait->last_held > DENIAL_PATIENCE_MS) {
        return false;
    }
    if (now - wait->start >= wait->timeout * 1000) {
        if (wait->found_held) {
            SetLastError(ERROR_SHARING_VIOLATION); /* a last denial was only a change of holder */
        }
        return false;
    }
    Sleep(1);
    return true;
}

hs_status hs_os_absolute(const char *path, hs_path *absolute, hs_error *error) {
    wide_path wide;
    return widen_in_full(path, &wide) ? narrow_path(wide.text, path, absolute, error)
                                      : fail_windows(error, HS_IO, "find", path);
}

static HANDLE open_to_inspect(const char *path) {
    return create_file(path, 0, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

hs_status hs_os_target(const char *path, const char *verb, hs_path *target, hs_error *error) {
    DWORD attributes = attributes_of(path);
    bool exists = attributes != INVALID_FILE_ATTRIBUTES;
    if (path[strlen(path) - 1] == '/' || strncmp(path, "//./", 4) == 0 ||
        (exists && attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        return hs_fail(error, HS_IO, "cannot %s %s: it is not a plain file", verb, path);
    }
    if (!exists || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
        return hs_path_join(target, path, "", error);
    }
    wchar_t final[HS_MAX_PATH_BYTES];
    HANDLE file = open_to_inspect(path);
    if (file == INVALID_HANDLE_VALUE) {
        return fail_windows(error, HS_IO, "follow", path);
    }
    DWORD length = GetFinalPathNameByHandleW(file, final, HS_MAX_PATH_BYTES, 0);
    hs_status status = length > 0 && length < HS_MAX_PATH_BYTES
                           ? narrow_path(final, path, target, error)
                           : fail_windows(error, HS_IO, "follow", path);
    CloseHandle(file);
    return status;
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity) {
    HANDLE file = open_to_inspect(path);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    bool known = GetFileInformationByHandle(file, identity);
    CloseHandle(file);
    return known;
}

bool hs_os_same_file(const char *a, const char *b) {
    BY_HANDLE_FILE_INFORMATION first;
    BY_HANDLE_FILE_INFORMATION second;
    return identify(a, &first) && identify(b, &second) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow;
}

hs_status hs_os_kind(const char *path, hs_entry_kind *kind, hs_error *error) {
    patience wait = start_waiting(DENIAL_PATIENCE_MS / 1000.0);
    DWORD attributes = attributes_of(path);
    while (attributes == INVALID_FILE_ATTRIBUTES && may_try_again(&wait)) {
        attributes = attributes_of(path);
    }
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        *kind = HS_ENTRY_NONE;
        return was_missing() ? HS_OK : fail_windows(error, HS_IO, "find", path);
    }
    *kind = attributes & FILE_ATTRIBUTE_DIRECTORY ? HS_ENTRY_FOLDER : HS_ENTRY_FILE;
    return HS_OK;
}

hs_status hs_os_list(const char *path, hs_entry_visitor *visit, void *context, hs_error *error) {
    hs_path pattern;
    wide_path wide;
    WIN32_FIND_DATAW entry;
    if (hs_path_join(&pattern, path, "/*", error) != HS_OK) {
        return HS_IO;
    }
    HANDLE folder =
        widen(pattern.text, &wide) ? FindFirstFileW(wide.text, &entry) : INVALID_HANDLE_VALUE;
    if (folder == INVALID_HANDLE_VALUE) {
        return was_missing() ? HS_OK : fail_windows(error, HS_IO, "list", path);
    }
    hs_status status = HS_OK;
    do {
        char name[3 * MAX_PATH];
        if (narrow(entry.cFileName, name, sizeof name) && strcmp(name, ".") != 0 &&
            strcmp(name, "..") != 0) {
            status = visit(context, name, error);
        }
    } while (status == HS_OK && FindNextFileW(folder, &entry));
    if (status == HS_OK && GetLastError() != ERROR_NO_MORE_FILES) {
        status = fail_windows(error, HS_IO, "list", path);
    }
    FindClose(folder);
    return status;
}

static hs_status open_patiently(const char *path, DWORD access, DWORD sharing, DWORD disposition,
                                DWORD flags, double timeout, const char *action, hs_file *file,
                                hs_error *error) {
    patience wait = start_waiting(timeout);
    do {
        HANDLE handle = create_file(path, access, sharing, disposition, flags);
        if (handle != INVALID_HANDLE_VALUE) {
            *file = (hs_file)handle;
            return HS_OK;
        }
    } while (may_try_again(&wait));
    return fail_as_reported(error, action, path);
}

hs_status hs_os_open(const char *path, double timeout, hs_file *file, hs_error *error) {
    return open_patiently(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0, timeout, "read", file,
                          error);
}

hs_status hs_os_read(hs_file file, const char *path, char *bytes, size_t *size, hs_error *error) {
    DWORD got = 0;
    DWORD wanted = *size < LONGEST_TRANSFER ? (DWORD)*size : LONGEST_TRANSFER;
    bool done =
        ReadFile((HANDLE)file, bytes, wanted, &got, NULL) || GetLastError() == ERROR_BROKEN_PIPE;
    *size = got;
    return done ? HS_OK : fail_windows(error, HS_IO, "read", path);
}

void hs_os_close(hs_file file) {
    CloseHandle((HANDLE)file);
}

static bool cut_last_name(hs_path *path) {
    char *slash = strrchr(path->text, '/');
    if (slash) {
        *slash = '\0';
    }
    return slash != NULL;
}

/* Works up from the end, since a drive or a share at the start can be neither made nor, often,
 * seen. Windows has no call that flushes a folder. */
hs_status hs_os_make_folders(const char *path, bool sync, size_t *made, hs_error *error) {
    (void)sync;
    hs_path folder;
    memcpy(folder.text, path, strlen(path) + 1);
    size_t missing = 0;
    while (cut_last_name(&folder) && attributes_of(folder.text) == INVALID_FILE_ATTRIBUTES &&
           was_missing()) {
        missing++;
    }
    for (size_t count = 0; count < missing; count++) {
        wide_path wide;
        folder.text[strlen(folder.text)] = '/';
        if (!widen(folder.text, &wide) ||
            (!CreateDirectoryW(wide.text, NULL) && GetLastError() != ERROR_ALREADY_EXISTS)) {
            hs_status status = fail_as_reported(error, "make the folder", folder.text);
            hs_os_remove_folders(folder.text, count);
            return status;
        }
    }
    *made = missing > *made ? missing : *made;
    return HS_OK;
}

void hs_os_remove_folders(const char *path, size_t count) {
    hs_path folder;
    wide_path wide;
    memcpy(folder.text, path, strlen(path) + 1);
    while (count > 0 && cut_last_name(&folder) && widen(folder.text, &wide) &&
           RemoveDirectoryW(wide.text)) {
        count--;
    }
}

static bool write_all(HANDLE file, hs_slice bytes) {
    while (bytes.length > 0) {
        DWORD written = 0;
        DWORD wanted = bytes.length < LONGEST_TRANSFER ? (DWORD)bytes.length : LONGEST_TRANSFER;
        if (!WriteFile(file, bytes.bytes, wanted, &written, NULL) || written == 0) {
            return false;
        }
        bytes = hs_slice_after(bytes, written);
    }
    return true;
}

/* The new file keeps the model's attributes. Its access list is the one that the folder hands down.
 */
hs_status hs_os_write_new(const char *path, hs_slice bytes, const char *model, bool is_copy,
                          bool sync, hs_error *error) {
    (void)is_copy;
    DWORD attributes = attributes_of(model);
    attributes = attributes == INVALID_FILE_ATTRIBUTES ? 0 : attributes;
    if (attributes & FILE_ATTRIBUTE_READONLY) {
        return hs_fail(error, HS_IO, "cannot write %s: it is read-only", model);
    }
    attributes &=
        FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;
    /* CREATE_ALWAYS would follow a link left there, and refuses a hidden file. */
    hs_os_remove(path, false, error);
    hs_file file = 0;
    hs_status status = open_patiently(path, WRITE_ACCESS, 0, CREATE_NEW, attributes,
                                      DENIAL_PATIENCE_MS / 1000.0, "write", &file, error);
    if (status != HS_OK) {
        return status == HS_BUSY ? HS_BUSY : HS_IO;
    }
    if (!write_all((HANDLE)file, bytes) || (sync && !FlushFileBuffers((HANDLE)file))) {
        status = fail_windows(error, HS_IO, "write", model);
    }
    CloseHandle((HANDLE)file);
    return status;
}

/* MoveFileEx, because ReplaceFile takes several steps and can fail between them. */
hs_status hs_os_replace(const char *from, const char *to, bool sync, double timeout,
                        hs_error *error) {
    wide_path source;
    wide_path target;
    if (!widen(from, &source) || !widen(to, &target)) {
        return fail_windows(error, HS_IO, "replace", to);
    }
    patience wait = start_waiting(timeout);
    while (!MoveFileExW(source.text, target.text,
                        MOVEFILE_REPLACE_EXISTING | (sync ? MOVEFILE_WRITE_THROUGH : 0))) {
        if (GetLastError() == ERROR_ACCESS_DENIED) {
            SetLastError(ERROR_SHARING_VIOLATION); /* how an open target is reported */
        }
        if (!may_try_again(&wait)) {
            return fail_windows(error, was_held() ? HS_BUSY : HS_IO, "replace", to);
        }
    }
    return HS_OK;
}

hs_status hs_os_remove(const char *path, bool sync, hs_error *error) {
    (void)sync;
    wide_path wide;
    patience wait = start_waiting(DENIAL_PATIENCE_MS / 1000.0);
    while (!widen(path, &wide) || !DeleteFileW(wide.text)) {
        if (!may_try_again(&wait)) {
            return fail_as_reported(error, "remove", path);
        }
    }
    return HS_OK;
}

/* The lock is the file itself, opened without sharing; Windows deletes it even after a crash. */
hs_status hs_os_lock(const char *path, double timeout, hs_file *lock, hs_error *error) {
    hs_status status =
        open_patiently(path, WRITE_ACCESS | DELETE, 0, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE,
                       timeout, "take the lock", lock, error);
    if (status == HS_IO && GetLastError() == ERROR_ACCESS_DENIED) {
        hs_fail(error, status, "%s (" HS_FOLDER_ADVICE ")", error->message);
    }
    return status;
}

void hs_os_unlock(const char *path, hs_file lock) {
    (void)path;
    CloseHandle((HANDLE)lock);
}

double hs_os_steady_seconds(void) {
    LARGE_INTEGER now;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

uint64_t hs_os_seed(void) {
    unsigned int halves[2] = {GetTickCount(), GetCurrentProcessId()};
    unsigned int random = 0;
    for (size_t i = 0; i < HS_COUNT_OF(halves); i++) {
        halves[i] ^= rand_s(&random) == 0 ? random : 0;
    }
    return (uint64_t)halves[0] << 32 | halves[1];
}

size_t hs_os_process_id(void) {
    return 0; /* nothing forks here */
}

#else
typedef int hs_win32_is_not_used; /* C wants something in every file */
#endif
