#include "stats/output.h"

#include "base/fatal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void require(bool written, const bpar_output *self, const char *path)
{
    if (written)
        return;
    const char *cause = strerror(errno);
    if (self->draft)
        unlinkat(AT_FDCWD, self->draft, 0);
    bpar_fatal("cannot write %s file %s: %s", self->variable, path, cause);
}

// A device or a pipe, such as /dev/stderr, must be written and not replaced.
static bool is_stream(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bpar_output bpar_output_named_by(const char *variable)
{
    bpar_output self = {.variable = variable};
    const char *name = getenv(variable);
    if (!name || !*name)
        return self;
    // The program may change its directory before it ends.
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    char *folder = realpath(slash ? strndupa(name, file - name) : ".", NULL);
    require(folder && (is_stream(name) || faccessat(AT_FDCWD, folder, W_OK, 0) == 0), &self, name);
    require(asprintf(&self.path, "%s/%s", folder, file) >= 0, &self, name);
    free(folder);
    return self;
}

void bpar_output_open(bpar_output *self)
{
    if (!is_stream(self->path) && asprintf(&self->draft, "%s.%d.tmp", self->path, getpid()) < 0)
        bpar_fatal("out of memory for the name of %s", self->path);
    self->file = fopen(self->draft ? self->draft : self->path, "we");
    require(self->file, self, self->path);
}

void bpar_output_close(bpar_output *self)
{
    bool printed = !ferror(self->file);
    require(fclose(self->file) == 0 && printed, self, self->path);
    require(!self->draft || rename(self->draft, self->path) == 0, self, self->path);
    free(self->draft);
    free(self->path);
    *self = (bpar_output){0};
}
