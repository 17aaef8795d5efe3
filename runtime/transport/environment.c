#include "transport/environment.h"

#include "base/allocate.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **users_variables;

// setenv may change or free the array that `environ` names, so the user's side is a copy too. Both
// stay for good, since MPI's threads may be reading theirs.
static void switch_to_copy(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    users_variables = BPAR_NEW(char *, 2 * (count + 1));
    char **mpis_variables = users_variables + count + 1;
    for (size_t i = 0; i < count; i++)
        users_variables[i] = mpis_variables[i] = environ[i];
    environ = mpis_variables;
}

static bool has_settings_file(void)
{
    char path[PATH_MAX];
    const char *home = getenv("HOME");
    snprintf(path, sizeof path, "%s/.openmpi/mca-params.conf", home ? home : "");
    return faccessat(AT_FDCWD, path, F_OK, 0) == 0;
}

static bool user_chose_network(void)
{
    return getenv("OMPI_MCA_pml") || getenv("OMPI_MCA_btl") || getenv("OMPI_MCA_mtl") ||
           getenv("OMPI_MCA_mca_base_param_files") || has_settings_file();
}

static bool started_without_launcher(void)
{
    return !getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK") && !getenv("PMI_RANK") &&
           !getenv("SLURM_PROCID");
}

static bool all_ranks_on_this_node(void)
{
    const char *all = getenv("OMPI_COMM_WORLD_SIZE"), *local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    return started_without_launcher() || (all && local && strcmp(all, local) == 0);
}

void bpar_environment_enter(void)
{
    switch_to_copy();
    // Probing for networks takes 0.2 s, and one node needs none.
    if (all_ranks_on_this_node() && !user_chose_network()) {
        setenv("OMPI_MCA_pml", "ob1", false);
        setenv("OMPI_MCA_btl", "self,vader", false);
    }
    if (!started_without_launcher())
        return;
    // A lone process would otherwise start a daemon, in case it spawns others.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
    // All lone processes have one session folder, which each removes while the next creates it.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", false);
}

void bpar_environment_leave(void)
{
    environ = users_variables;
}
