#pragma once

#include <cstdint>
#include <filesystem>

// Where the system keeps things. Each path is empty if there is no such place.
namespace impactlab::platform {

std::filesystem::path home_folder();

/// Our own folders under XDG_CONFIG_HOME, XDG_CACHE_HOME and XDG_STATE_HOME. They may not exist.
std::filesystem::path config_folder();
std::filesystem::path cache_folder();
std::filesystem::path state_folder();

std::filesystem::path program_file();

enum class Weight : std::uint8_t { regular, bold };

/// Inter where it is installed, or else the system's sans-serif.
std::filesystem::path font_file(Weight weight);

}  // namespace impactlab::platform
