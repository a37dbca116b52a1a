#pragma once

#include <map>

#include "impactlab/exchange/import.hpp"
#include "impactlab/exchange/import/shapes.hpp"

// What every import does, whether of a .bullet file or of a capture.

namespace impactlab::exchange::bullet_file {

/// What was left out or changed.
class Remarks {
 public:
  void add(const std::string& subject, const std::string& words);
  /// Refers to this.
  Note on(std::string_view kind, const std::string& name);
  /// One line for each remark, with all that it applies to.
  std::vector<std::string> lines() const;

 private:
  std::map<std::string, std::vector<std::string>> subjects_;
};

/// Gives a body of known type those of the pieces that a scene can hold, and returns whether there
/// are any. `transform` is that of the Bullet body.
bool give_shape(scene::Body& body, std::vector<Piece> pieces, const Transform& transform,
                const Note& note);

/// The same, and brings its numbers within range. Returns false, with a note, if a scene cannot
/// hold it.
bool complete_body(scene::Body& body, std::vector<Piece> pieces, const Transform& transform,
                   const Note& note);

/// Adds the scene file's text, under a heading. Throws std::runtime_error if the scene has no body
/// or is not valid.
Imported finish_import(scene::Scene scene, const Remarks& remarks, const std::string& heading);

}  // namespace impactlab::exchange::bullet_file
