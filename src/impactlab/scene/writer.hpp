#pragma once

#include <filesystem>
#include <string>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// A self-contained scene file that reads back to the same bits. Defaults are left out.
std::string write(const Scene& scene);

/// The same, but meshes keep their files, which it names as seen from `folder`.
std::string write_beside(const Scene& scene, const std::filesystem::path& folder);

/// A file that extends `base_name`, whose content is `base`, and states only what differs from it.
/// Meshes keep their files, which it names as seen from `folder`.
std::string write_changes(const Scene& scene, const Scene& base, const std::string& base_name,
                          const std::filesystem::path& folder = {});

}  // namespace impactlab::scene
