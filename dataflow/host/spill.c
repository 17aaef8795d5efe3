#include "host/spill.h"

#include <bpar/job.h>

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

static void create(Spill *spill)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    spill->descriptor = g_file_open_tmp("buran-XXXXXX", &path, &error);
    if (spill->descriptor < 0)
        bpar_fatal("%s", error->message);
    g_unlink(path);
    spill->is_open = true;
}

static size_t checked(ssize_t bytes)
{
    if (bytes <= 0)
        bpar_fatal("a temporary file in %s failed: %s", g_get_tmp_dir(), g_strerror(errno));
    return bytes;
}

void buran_spill_append(Spill *spill, const void *data, size_t bytes)
{
    if (!spill->is_open)
        create(spill);
    for (size_t done = 0; done < bytes;)
        done += checked(write(spill->descriptor, (const char *)data + done, bytes - done));
    spill->size += bytes;
}

void buran_spill_read(const Spill *spill, size_t offset, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;)
        done += checked(
            pread(spill->descriptor, (char *)data + done, bytes - done, (off_t)(offset + done)));
}

void buran_spill_clear(Spill *spill)
{
    if (spill->is_open)
        close(spill->descriptor);
    *spill = (Spill){0};
}
