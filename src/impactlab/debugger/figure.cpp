#include "impactlab/debugger/figure.hpp"

#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btTriangleIndexVertexArray.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include <algorithm>

#include "impactlab/debugger/pieces.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::debugger {
namespace {

constexpr double drawn_plane_reach = 250;  // m

void add_placed_model(const frame::Model& part, const frame::Pose& pose, frame::Model& whole) {
  const auto first = static_cast<std::uint32_t>(whole.vertices.size());
  for (const std::uint32_t index : part.indices) whole.indices.push_back(first + index);
  for (const frame::Vertex& vertex : part.vertices)
    whole.vertices.push_back({pose.to_world(vertex.position), pose.orientation * vertex.normal});
  for (const frame::Vertex& vertex : part.outline)
    whole.outline.push_back({pose.to_world(vertex.position), pose.orientation * vertex.normal});
}

class CrossingFinder : public btTriangleRaycastCallback {
 public:
  CrossingFinder(const btVector3& from, const btVector3& to, const std::vector<bool>& is_solid)
      : btTriangleRaycastCallback(from, to, kF_KeepUnflippedNormal), is_solid_(is_solid) {}

  btScalar reportHit(const btVector3& normal, btScalar fraction, int /*part*/,
                     int triangle) override {
    found.push_back({fraction, sim::to_glm(normal), is_solid_[triangle]});
    return 1;
  }

  std::vector<Crossing> found;

 private:
  const std::vector<bool>& is_solid_;
};

}  // namespace

struct Figure::Surface {
  explicit Surface(const frame::Model& model) {
    btIndexedMesh part;
    part.m_numTriangles = static_cast<int>(model.indices.size() / 3);
    part.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(model.indices.data());
    part.m_triangleIndexStride = 3 * sizeof(std::uint32_t);
    part.m_numVertices = static_cast<int>(model.vertices.size());
    part.m_vertexBase = reinterpret_cast<const unsigned char*>(&model.vertices.front().position);
    part.m_vertexStride = sizeof(frame::Vertex);
    part.m_vertexType = PHY_FLOAT;
    triangles.addIndexedMesh(part);
    tree.emplace(&triangles, false);
  }

  btTriangleIndexVertexArray triangles;
  std::optional<btBvhTriangleMeshShape> tree;
};

Figure::Figure(const capture::State& state, Id shape, sim::ModelCache& models) {
  const capture::Shape::Head& head = state.shape(shape).head;
  if (is_sound(capture::Vector{head.margin, 0, 0})) margin = head.margin;
  if (head.kind == capture::ShapeKind::hull) outset = margin;
  std::vector<Piece> pieces = pieces_of(state, shape, drawn_plane_reach, [](const auto&) {});
  std::erase_if(pieces, [](const Piece& piece) { return scene::find_problem(piece.shape, false); });

  frame::Model whole;
  float greatest_volume = -1;
  for (const Piece& piece : pieces) {
    const auto part = models.model_of(piece.shape, false);
    const frame::Pose pose{piece.transform.position, piece.transform.rotation};
    if (pieces.size() == 1 && pose == frame::Pose{}) {
      model = part;
    } else {
      add_placed_model(*part, pose, whole);
    }
    const scene::ShapeKind kind = piece.shape.kind;
    is_solid_.insert(is_solid_.end(), part->indices.size() / 3,
                     kind != scene::ShapeKind::mesh && kind != scene::ShapeKind::heightfield);
    const glm::vec3 size = part->high - part->low;
    if (size.x * size.y * size.z <= greatest_volume || part->vertices.empty()) continue;
    greatest_volume = size.x * size.y * size.z;
    glm::vec3 middle = (part->low + part->high) / 2.0F;
    if (kind == scene::ShapeKind::hull) {
      middle = {};
      for (const frame::Vertex& vertex : part->vertices)
        middle += vertex.position / static_cast<float>(part->vertices.size());
    }
    core = pose.to_world(middle);
    thickness = std::min({size.x, size.y, size.z}) + 2 * outset;
  }
  if (!model) {
    if (!whole.vertices.empty()) whole.low = whole.high = whole.vertices.front().position;
    for (const frame::Vertex& vertex : whole.vertices) {
      whole.low = glm::min(whole.low, vertex.position);
      whole.high = glm::max(whole.high, vertex.position);
    }
    model = std::make_shared<const frame::Model>(std::move(whole));
  }
  const glm::vec3 size = model->high - model->low;
  length = std::max({size.x, size.y, size.z});
  if (head.kind == capture::ShapeKind::plane) is_solid_.clear();
}

Figure::~Figure() = default;

Box Figure::bounds(const frame::Pose& pose) const {
  const glm::mat3 turn = glm::mat3_cast(pose.orientation);
  const glm::vec3 half = (model->high - model->low) / 2.0F + outset;
  const glm::vec3 middle = pose.position + turn * ((model->low + model->high) / 2.0F);
  const glm::vec3 reach =
      glm::abs(turn[0]) * half.x + glm::abs(turn[1]) * half.y + glm::abs(turn[2]) * half.z;
  return {middle - reach, middle + reach};
}

std::vector<Crossing> Figure::crossings(const glm::vec3& from, const glm::vec3& to) const {
  if (is_solid_.empty() || from == to || glm::any(glm::lessThan(glm::max(from, to), model->low)) ||
      glm::any(glm::greaterThan(glm::min(from, to), model->high)))
    return {};
  if (!surface_) surface_ = std::make_unique<Surface>(*model);
  CrossingFinder finder(sim::to_bullet(from), sim::to_bullet(to), is_solid_);
  surface_->tree->performRaycast(&finder, finder.m_from, finder.m_to);

  std::vector<Crossing>& found = finder.found;
  std::ranges::sort(found, {}, &Crossing::fraction);
  // A path through an edge meets the triangles on both sides of it.
  const glm::vec3 way = to - from;
  const auto repeats = std::ranges::unique(found, [&](const Crossing& a, const Crossing& b) {
    return (b.fraction - a.fraction) * glm::length(way) < 1e-4F &&
           (!a.is_solid || glm::dot(a.normal, way) * glm::dot(b.normal, way) > 0);
  });
  found.erase(repeats.begin(), repeats.end());
  return std::move(found);
}

std::shared_ptr<const Figure> Figures::of(const capture::State& state, Id shape) {
  if (const auto found = known_.find(shape); found != known_.end()) return found->second;
  if (known_.size() > crowd_) {
    models_ = sim::ModelCache(500);
    std::erase_if(known_, [](const auto& entry) {
      return entry.second.use_count() == 1 && entry.second->model.use_count() == 1;
    });
    crowd_ = std::max(crowd_, 2 * known_.size());
  }
  return known_[shape] = std::make_shared<const Figure>(state, shape, models_);
}

}  // namespace impactlab::debugger
