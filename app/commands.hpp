#pragma once

#include "command_line.hpp"

namespace impactlab::app {

void add_view(CommandLine& line);
void add_list(CommandLine& line);
void add_run(CommandLine& line);
void add_replay(CommandLine& line);
void add_sweep(CommandLine& line);
void add_tune(CommandLine& line);
void add_record(CommandLine& line);
void add_check(CommandLine& line);
void add_export(CommandLine& line);
void add_bake(CommandLine& line);
void add_import(CommandLine& line);
void add_gallery(CommandLine& line);

}  // namespace impactlab::app
