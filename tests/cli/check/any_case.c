/* Preloaded, it makes paths below $ANY_CASE_ROOT ignore case, as on macOS and Windows. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char *listed(const char *path) {
    static __thread char found[PATH_MAX];
    const char *root = getenv("ANY_CASE_ROOT");
    if (path[0] == '/' && strncmp(path, root, strlen(root)) != 0) return path;
    snprintf(found, sizeof found, "%s%s", path[0] == '/' ? "" : "./", path);
    for (char *slash = strchr(found + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        size_t length = strcspn(slash + 1, "/");
        *slash = 0;
        DIR *folder = NEXT(opendir)(found);
        *slash = '/';
        if (!folder) break;
        for (struct dirent *entry; (entry = readdir(folder));)
            if (strlen(entry->d_name) == length && !strncasecmp(entry->d_name, slash + 1, length))
                memcpy(slash + 1, entry->d_name, length);
        closedir(folder);
    }
    return found;
}

DIR *opendir(const char *path) { return NEXT(opendir)(listed(path)); }

/* tmplint only reads here, so there is no mode to pass on. */
int open64(const char *path, int flags, ...) { return NEXT(open64)(listed(path), flags, 0); }

/* The standard library probes for this call with a null path. */
int statx(int folder, const char *path, int flags, unsigned mask, struct statx *facts) {
    const char *volatile given = path;
    return NEXT(statx)(folder, given && folder == AT_FDCWD ? listed(path) : path, flags, mask, facts);
}
