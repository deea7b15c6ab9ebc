// Orders the files of a rotated log by their names.
#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "logcrunch/input/paths.h"

namespace logcrunch {

// Maps the index of each rotated file among `files` to the index of the next newer file of its log.
// From old to new, these are generations of one log, each with or without an extension such as .gz:
//
//   app.log.10, app.log.2, app.log
//   app.log-20260527, app.log-20260528, app.log
//   app-2026-05-27.log, app-2026-05-28.log, app.log
//
// Numbered files may also be shards, so they count only if the name without the number ends in
// "log" or is among `files`.
std::map<std::size_t, std::size_t> find_next_generations(std::span<const InputFile> files);

}  // namespace logcrunch
