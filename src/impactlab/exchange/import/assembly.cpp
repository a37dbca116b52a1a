#include "impactlab/exchange/import/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/scene/writer.hpp"

namespace impactlab::exchange::bullet_file {
namespace {

void place_pieces(scene::Body& body, std::vector<Piece> pieces, const Transform& transform,
                  const Note& note) {
  body.margin = pieces.front().margin;
  if (pieces.size() == 1 && (body.type != scene::BodyType::dynamic ||
                             pieces.front().transform.position == glm::dvec3(0))) {
    body.shape = std::move(pieces.front().shape);
    body.placement = to_placement(transform * pieces.front().transform);
    return;
  }
  body.shape = {.kind = scene::ShapeKind::compound};
  body.placement = to_placement(transform);
  for (Piece& piece : pieces) {
    if (piece.margin != body.margin) note("its parts now share one margin");
    body.shape.parts.push_back({std::move(piece.shape), to_placement(piece.transform)});
  }
}

}  // namespace

void Remarks::add(const std::string& subject, const std::string& words) {
  auto& subjects = subjects_[words];
  if (subjects.empty() || subjects.back() != subject) subjects.push_back(subject);
}

Note Remarks::on(std::string_view kind, const std::string& name) {
  return [this, subject = fmt::format("{} '{}'", kind, name)](const std::string& words) {
    add(subject, words);
  };
}

std::vector<std::string> Remarks::lines() const {
  constexpr std::size_t most_names = 6;
  std::vector<std::string> all;
  for (const auto& [words, subjects] : subjects_) {
    const auto named = std::span(subjects).first(std::min(subjects.size(), most_names));
    const std::size_t more = subjects.size() - named.size();
    all.push_back(fmt::format("{}{}: {}", fmt::join(named, ", "),
                              more > 0 ? fmt::format(" and {} more", more) : "", words));
  }
  std::ranges::stable_partition(all,
                                [](const auto& line) { return line.starts_with("the world"); });
  return all;
}

bool give_shape(scene::Body& body, std::vector<Piece> pieces, const Transform& transform,
                const Note& note) {
  const bool moves = body.type == scene::BodyType::dynamic;
  std::erase_if(pieces, [&](Piece& piece) {
    keep_in_range(scene::Fields::of(piece.shape), note);
    if (moves && piece.shape.kind == scene::ShapeKind::mesh)
      note("a moving mesh collides as its hull");
    const auto problem = scene::find_problem(piece.shape, moves);
    if (problem) note(problem->cause);
    return problem.has_value();
  });
  if (pieces.empty()) return false;
  place_pieces(body, std::move(pieces), transform, note);
  return true;
}

bool complete_body(scene::Body& body, std::vector<Piece> pieces, const Transform& transform,
                   const Note& note) {
  if (!give_shape(body, std::move(pieces), transform, note)) {
    note("left out: it has no shape that a scene can hold");
    return false;
  }
  keep_in_range(scene::Fields::of(body), note);
  const auto problem = scene::find_problem(body);
  if (problem) note(fmt::format("left out: {}: {}", problem->key, problem->cause));
  return !problem;
}

Imported finish_import(scene::Scene scene, const Remarks& remarks, const std::string& heading) {
  // Scenery would pass for a part of the game's level.
  scene.scenery.place = frame::Scenery::Place::none;
  Imported result{std::move(scene), remarks.lines()};
  if (result.scene.bodies.empty()) {
    throw std::runtime_error(fmt::format("it holds no body that a scene can have{}{}",
                                         result.left_out.empty() ? "" : "\n  ",
                                         fmt::join(result.left_out, "\n  ")));
  }
  if (const auto problem = scene::find_problem(result.scene))
    throw std::runtime_error(fmt::format("{}: {}", problem->key, problem->cause));
  result.text = fmt::format("# {}\n", heading);
  if (!result.left_out.empty()) result.text += "#\n# Left out or changed:\n";
  for (const std::string& line : result.left_out) result.text += fmt::format("# - {}\n", line);
  result.text += "\n" + scene::write(result.scene);
  return result;
}

}  // namespace impactlab::exchange::bullet_file
