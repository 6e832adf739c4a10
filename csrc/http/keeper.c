#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "http/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "http/clients.h"

extern char **environ;

enum { SERVER = 0 }; /* the keeper's descriptor of it */
enum { INPUT, OUTPUT, ERRORS, STREAMS };
enum { MOST_OUTPUT = 1 << 16, MOST_DESCRIPTORS = 1 << 20, NICENESS = 10 };
#define LARGEST_BOUND 1e15

/* The words follow, and then the input. The words are the arguments and then the variables, and
 * each ends in a NUL. */
typedef struct order {
    double seconds, memory;
    size_t argument_count, words_length, input_length;
} order;

typedef struct report {
    char problem[64];
    size_t lengths[STREAMS]; /* how much has passed through each */
    char texts[2][MOST_OUTPUT];
} report;

static bool transfer(int descriptor, const void *bytes, size_t length, bool sends) {
    for (ssize_t count = 0; length > 0; bytes = (const char *)bytes + count, length -= count) {
        count = sends ? send(descriptor, bytes, length, MSG_NOSIGNAL)
                      : recv(descriptor, (void *)bytes, length, 0);
        if (count <= 0) {
            return false;
        }
    }
    return true;
}

/* The texts go only as far as they are filled. */
static bool transfer_report(int descriptor, report *result, bool sends) {
    return transfer(descriptor, result, offsetof(report, texts), sends) &&
           transfer(descriptor, result->texts[0], result->lengths[OUTPUT], sends) &&
           transfer(descriptor, result->texts[1], result->lengths[ERRORS], sends);
}

static void become_program(const order *job, char *words, int pipes[STREAMS][2]) {
    setpgid(0, 0);
    for (int stream = 0; stream < STREAMS; stream++) {
        dup2(pipes[stream][stream != INPUT], stream);
        close(pipes[stream][0]);
        close(pipes[stream][1]);
    }
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    /* A limit on addresses would stop runtimes that reserve far more than they use. */
    setrlimit(RLIMIT_DATA, &(struct rlimit){(rlim_t)job->memory, (rlim_t)job->memory});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);

    char **list = calloc(job->words_length + 2, sizeof *list); /* two, each ending in NULL */
    for (size_t at = 0, count = 0; list && at < job->words_length; count++) {
        list[count + (count >= job->argument_count)] = words + at;
        at += strlen(words + at) + 1;
    }
    if (list && list[0]) {
        environ = list + job->argument_count + 1;
        execvp(list[0], list);
    }
    dprintf(STDERR_FILENO, "%s: %s", words, strerror(errno));
    _exit(127);
}

/* Moves what it can without waiting, and closes a stream that has ended. */
static void pump(int ends[STREAMS], const order *job, const char *input, report *result) {
    for (int stream = 0; stream < STREAMS; stream++) {
        size_t *done = &result->lengths[stream];
        while (ends[stream] >= 0) {
            ssize_t count =
                stream == INPUT
                    ? write(ends[stream], input + *done, job->input_length - *done)
                    : read(ends[stream], result->texts[stream - 1] + *done, MOST_OUTPUT - *done);
            if (count > 0) {
                *done += (size_t)count;
            } else if (count < 0 && errno == EAGAIN) {
                break;
            } else {
                close(ends[stream]);
                ends[stream] = -1;
            }
        }
    }
}

static bool is_flooded(const report *result) {
    return result->lengths[OUTPUT] == MOST_OUTPUT || result->lengths[ERRORS] == MOST_OUTPUT;
}

/* False if the time runs out, or the server goes. The program is left to be reaped, so that its
 * group's number stays its own. */
static bool watch(pid_t program, int ends[STREAMS], const order *job, const char *input,
                  report *result) {
    sigset_t all_but_children;
    sigfillset(&all_but_children);
    sigdelset(&all_but_children, SIGCHLD);
    for (double deadline = hs_seconds_now() + job->seconds;;) {
        pump(ends, job, input, result);
        siginfo_t ending = {0};
        waitid(P_PID, (id_t)program, &ending, WEXITED | WNOHANG | WNOWAIT);
        if (ending.si_pid != 0 || is_flooded(result)) {
            return true;
        }
        fd_set reading, writing;
        FD_ZERO(&reading);
        FD_ZERO(&writing);
        FD_SET(SERVER, &reading);
        for (int stream = 0; stream < STREAMS; stream++) {
            if (ends[stream] >= 0) {
                FD_SET(ends[stream], stream == INPUT ? &writing : &reading);
            }
        }
        double left = deadline - hs_seconds_now();
        struct timespec wait = {.tv_nsec = (long)((left < 0.5 ? left : 0.5) * 1e9)};
        if (left <= 0 ||
            (pselect(3 * STREAMS, &reading, &writing, NULL, &wait, &all_but_children) > 0 &&
             FD_ISSET(SERVER, &reading))) {
            return false;
        }
    }
}

/* On Linux, those who have left the program's group become the keeper's once their parents die. */
static void end_orphans(void) {
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        FILE *list = fopen("/proc/thread-self/children", "r");
        if (!list) {
            return;
        }
        for (char word[24]; fscanf(list, "%23s", word) == 1;) {
            pid_t orphan = (pid_t)strtol(word, NULL, 10);
            kill(-orphan, SIGKILL);
            kill(orphan, SIGKILL);
            waitpid(orphan, NULL, 0);
        }
        fclose(list);
    }
}

static void run_program(const order *job, char *words, report *result) {
    int pipes[STREAMS][2], ends[STREAMS], status = 0;
    pid_t program = pipe(pipes[0]) || pipe(pipes[1]) || pipe(pipes[2]) ? -1 : fork();
    if (program < 0) {
        _exit(1);
    } else if (program == 0) {
        become_program(job, words, pipes);
    }
    setpgid(program, program);
    for (int stream = 0; stream < STREAMS; stream++) {
        close(pipes[stream][stream != INPUT]);
        ends[stream] = pipes[stream][stream == INPUT];
        fcntl(ends[stream], F_SETFL, O_NONBLOCK);
    }
    bool is_in_time = watch(program, ends, job, words + job->words_length, result);
    kill(-program, SIGKILL);
    kill(program, SIGKILL);
    waitpid(program, &status, 0);
    end_orphans();
    pump(ends, job, words + job->words_length, result);
    for (int stream = 0; stream < STREAMS; stream++) {
        close(ends[stream]);
    }
    const char *problem = !is_in_time           ? "ran out of time"
                          : is_flooded(result)  ? "printed 64 KiB or more"
                          : WIFSIGNALED(status) ? "was ended by signal %d"
                          : status != 0         ? "exited with status %d"
                                                : NULL;
    if (problem) {
        snprintf(result->problem, sizeof result->problem, problem,
                 WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    }
}

static void only_interrupt(int number) {
    (void)number;
}

/* It takes no signal that is meant for the server, and ends when the server's socket does. */
static void become_keeper(int server) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = only_interrupt}, NULL);
    setpgid(0, 0); /* In a session of its own, Linux would ignore a program's niceness. */
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    long most = sysconf(_SC_OPEN_MAX);
    for (int each = 0; each < STREAMS; each++) {
        dup2(server, each);
    }
    for (int each = STREAMS; each < most && each < MOST_DESCRIPTORS; each++) {
        close(each);
    }
    for (order job = {0}; transfer(SERVER, &job, sizeof job, false);) {
        char *bytes = malloc(job.words_length + job.input_length + 1);
        if (!bytes || !transfer(SERVER, bytes, job.words_length + job.input_length, false)) {
            break;
        }
        report result = {0};
        run_program(&job, bytes, &result);
        free(bytes);
        transfer_report(SERVER, &result, true);
    }
    _exit(0);
}

int hs_start_keeper_function(lua_State *L) {
    int sockets[2] = {-1, -1};
    pid_t keeper = socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0 ? fork() : -1;
    if (keeper == 0) {
        become_keeper(sockets[1]);
    }
    close(sockets[1]);
    if (keeper < 0) {
        close(sockets[0]);
        return 0;
    }
    fcntl(sockets[0], F_SETFD, FD_CLOEXEC);
    lua_pushinteger(L, sockets[0]);
    lua_pushinteger(L, keeper);
    return 2;
}

int hs_order_function(lua_State *L) {
    int keeper = (int)luaL_checkinteger(L, 1);
    double memory = luaL_checknumber(L, 6);
    order job = {.argument_count = (size_t)luaL_checkinteger(L, 3),
                 .seconds = luaL_checknumber(L, 5),
                 .memory = memory < LARGEST_BOUND ? memory : LARGEST_BOUND};
    const char *words = luaL_checklstring(L, 2, &job.words_length);
    const char *input = luaL_checklstring(L, 4, &job.input_length);
    lua_pushboolean(L, transfer(keeper, &job, sizeof job, true) &&
                           transfer(keeper, words, job.words_length, true) &&
                           transfer(keeper, input, job.input_length, true));
    return 1;
}

int hs_report_function(lua_State *L) {
    struct pollfd keeper = {.fd = (int)luaL_checkinteger(L, 1), .events = POLLIN};
    if (poll(&keeper, 1, lua_toboolean(L, 2) ? -1 : 0) != 1) {
        return 0;
    }
    report result = {0};
    if (!transfer_report(keeper.fd, &result, false)) {
        lua_pushboolean(L, false);
        return 1;
    }
    lua_pushstring(L, result.problem);
    lua_pushlstring(L, result.texts[0], result.lengths[OUTPUT]);
    lua_pushlstring(L, result.texts[1], result.lengths[ERRORS]);
    return 3;
}

int hs_end_keeper_function(lua_State *L) {
    close((int)luaL_checkinteger(L, 1));
    waitpid((pid_t)luaL_checkinteger(L, 2), NULL, 0);
    return 0;
}
