#pragma once

#include <functional>

#include "impactlab/exchange/import/bullet_file.hpp"
#include "impactlab/scene/shape.hpp"

namespace impactlab::exchange::bullet_file {

/// Takes a remark on what was left out of one body or joint.
using Note = std::function<void(const std::string&)>;

/// The number with the fewest digits that single precision cannot tell from `value`.
double tidy(double value);
glm::dvec3 tidy(const glm::dvec3& vector);
scene::Placement to_placement(const Transform& transform);

/// A shape that is not a compound, and where it lies in its body.
struct Piece {
  scene::Shape shape;
  Transform transform;
  std::optional<double> margin;  ///< Unless it is the one that Bullet gives such a shape.
};

// Bullet's shapes, by their outer sizes. A height is that of the straight part.
Piece box_piece(const glm::dvec3& half, double margin);
Piece cylinder_piece(double radius, double height, int axis, double margin);
Piece capsule_piece(double radius, double height, int axis);
Piece hull_piece(std::vector<glm::dvec3> points, double margin);
/// A box whose top is the plane, and which reaches well beyond `reach`.
Piece plane_piece(const glm::dvec3& normal, double constant, double reach, const Note& note);

class ShapeReader {
 public:
  /// `reach` is how far from the origin the bodies lie, which a plane has to cover.
  ShapeReader(const File& file, double reach) : file_(file), reach_(reach) {}

  /// The shape at an address, with compounds flattened.
  std::vector<Piece> read(std::uint64_t address, const Note& note);

 private:
  void add(std::uint64_t address, const Transform& transform, int depth, std::vector<Piece>& pieces,
           const Note& note);
  std::optional<Piece> read_piece(const Record& record, int type, const Note& note);
  scene::Shape read_mesh(const Record& mesh, const glm::dvec3& scale);
  void spend(std::size_t elements);

  const File& file_;
  double reach_;
  std::size_t spent_ = 0;  ///< Shared shapes are copied, so a small file could ask for any amount.
};

}  // namespace impactlab::exchange::bullet_file
