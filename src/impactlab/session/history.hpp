#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/scene/loader.hpp"

namespace impactlab::session {

/// A change to a scene that can be undone.
struct Edit {
  enum class Effect : std::uint8_t {
    presentation,  ///< The physics does not see it.
    live,          ///< It applies to the running simulation.
    restart,
  };

  std::string label;  ///< For a parameter, its key.
  Effect effect = Effect::restart;
  std::shared_ptr<const scene::Scene> before;
  std::shared_ptr<const scene::Scene> after;
};

/// The stacks of undo and redo.
class History {
 public:
  static constexpr std::size_t depth = 200;

  /// With `continues`, an edit with the label of the last one becomes part of it.
  void push(Edit edit, bool continues);

  /// The edit to take back, with `before` and `after` swapped.
  std::optional<Edit> undo();
  std::optional<Edit> redo();

  /// Nothing if there is none.
  const Edit* next_undo() const { return done_.empty() ? nullptr : &done_.back(); }
  const Edit* next_redo() const { return undone_.empty() ? nullptr : &undone_.back(); }

 private:
  std::vector<Edit> done_;
  std::vector<Edit> undone_;
};

/// What sets the parameters that both scenes have from their values in `from` to those in `to`.
std::vector<scene::Override> differences(const scene::Scene& from, const scene::Scene& to);

}  // namespace impactlab::session
