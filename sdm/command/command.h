// What the commands of bpar-sdm share.
#pragma once

#include "common/program.h"
#include "common/team.h"
#include "gpu/command.h"

#include <bpar/sdm.h>

Command create_command, write_command, read_command, info_command, experiment_command;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(bpar_sdm, bpar_sdm_close)

// In the order of their enumerations, and NULL-terminated.
extern const char *const design_names[], *const decoder_names[];

// Also refuses too few operands, or too many.
bool parse_words(char **words, const Usage *usage, int fewest, int most, char ***operands,
                 GError **error);
// The same, for a command that also takes a memory's parameters, which start as their defaults.
bool parse_with_parameters(char **words, Usage usage, int count, char ***operands,
                           bpar_sdm_parameters *parameters, GError **error);

// The flags that place a memory across the team.
int team_flags(void);
// Collective. Rank 0's outcome.
bool team_follow(bool is_well);

bpar_sdm *open_store(const char *path, int flags, GError **error);
// Collective.
bool use_device(bpar_sdm *memory, bpar_device device, GError **error);
// False.
bool relay(const bpar_sdm_error *cause, GError **error);
