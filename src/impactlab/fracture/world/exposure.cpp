#include "impactlab/fracture/world/exposure.hpp"

#include <btBulletCollisionCommon.h>

#include <map>

#include "impactlab/fracture/world/rigid_part.hpp"

namespace impactlab::fracture::detail {
namespace {

constexpr int blast_segments = 24;
/// A patch is no longer than this share of its distance, over which the impulse hardly changes.
constexpr double patch_angle = 0.3;
constexpr int most_halvings = 16;
/// A ray that ends this near a surface has reached it, in metres.
constexpr double ray_slack = 3e-3;

struct Shield : btCollisionWorld::RayResultCallback {
  const btCollisionObject* casing = nullptr;
  const btCollisionObject* target = nullptr;
  /// Hits on the target count only before this fraction.
  double own_before = 0;
  double others_before = 1;
  bool blocks = false;

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    const auto* object = static_cast<const btCollisionObject*>(proxy->m_clientObject);
    return !blocks && object != casing && object->hasContactResponse() &&
           object->getInternalType() != btCollisionObject::CO_GHOST_OBJECT &&
           (object != target || own_before > 0);
  }
  btScalar addSingleResult(btCollisionWorld::LocalRayResult& hit, bool /*in_world*/) override {
    blocks = blocks ||
             hit.m_hitFraction < (hit.m_collisionObject == target ? own_before : others_before);
    return m_closestHitFraction;
  }
};

}  // namespace

/// One object's surface, in the frame `pose`.
class BlastWave::Sampler {
 public:
  /// `margin` is how far the object's collision shape may stand outside that surface; infinite if
  /// it cannot shield itself.
  Sampler(const BlastWave& wave, const btCollisionObject& object, const Pose& pose, double margin,
          double patch_size)
      : wave_(wave),
        object_(object),
        pose_(pose),
        center_(pose.inverse()(wave.center_)),
        margin_(margin),
        patch_size_(patch_size) {}

  void add(const Solid& solid, const Face& face, Exposure& exposure) {
    if (dot(face.plane.normal, center_) <= face.plane.offset) return;
    const auto polygon = solid.corners_of(face);
    for (std::size_t i = 2; i < polygon.size(); ++i)
      add({polygon[0].position, polygon[i - 1].position, polygon[i].position}, exposure);
  }

  void add(std::array<Vec3, 3> triangle, Exposure& exposure, int halvings = 0) {
    const auto& [a, b, c] = triangle;
    const Vec3 point = (a + b + c) / 3.0;
    const Vec3 area = cross(b - a, c - a) / 2.0;
    const double range = distance(point, center_);
    const double facing = dot(area, center_ - point) / range;
    if (!(facing > 0)) return;
    for (int turn = 0; turn < 2 && square(b - a) < std::max(square(c - b), square(a - c)); ++turn)
      std::ranges::rotate(triangle, triangle.begin() + 1);
    const double side = distance(a, b);
    if (range - side > wave_.blast_.radius) return;
    if (side > std::min(patch_angle * range, patch_size_) && halvings < most_halvings) {
      add({a, (a + b) / 2.0, c}, exposure, halvings + 1);
      add({(a + b) / 2.0, b, c}, exposure, halvings + 1);
      return;
    }
    const double impulse = range <= wave_.blast_.radius ? wave_.blast_.impulse(range) : 0;
    if (!(impulse > 0) || is_shielded(point, range, facing / length(area))) return;
    exposure.impulse += Wrench::at(point, (point - center_) * (impulse * facing / range));
    exposure.total += impulse * facing;
    exposure.area += length(area);
    exposure.densest = std::max(exposure.densest, impulse * facing / length(area));
    if (impulse <= exposure.peak) return;
    exposure.peak = impulse;
    exposure.peak_at = point;
  }

 private:
  /// The many small faces of a round shape share rays.
  bool is_shielded(const Vec3& point, double range, double cosine) {
    const Vec3 cell = floor(point / std::min(patch_angle * range, patch_size_) * 2.0);
    const auto [known, is_new] = rays_.try_emplace({cell.x, cell.y, cell.z}, false);
    if (!is_new && margin_ == infinity) return known->second;
    Shield shield;
    shield.casing = wave_.blast_.casing;
    shield.target = &object_;
    shield.own_before = 1 - (margin_ + ray_slack) / (std::max(cosine, 0.02) * range);
    shield.others_before = 1 - ray_slack / range;
    wave_.world_.rayTest(wave_.blast_.position, to_game(pose_(point), wave_.unit_), shield);
    known->second = shield.blocks;
    return shield.blocks;
  }

  const BlastWave& wave_;
  const btCollisionObject& object_;
  Pose pose_;
  Vec3 center_;
  double margin_;
  double patch_size_;
  std::map<std::array<double, 3>, bool> rays_;
};

bool BlastWave::may_reach(const btCollisionObject& object) const {
  btVector3 low;
  btVector3 high;
  object.getCollisionShape()->getAabb(object.getWorldTransform(), low, high);
  return &object != blast_.casing &&
         Aabb{to_si(low, unit_), to_si(high, unit_)}.distance_to(center_) <= blast_.radius;
}

Exposure BlastWave::on_object(const btCollisionObject& object) {
  if (!may_reach(object)) return {};
  const btCollisionShape& shape = *object.getCollisionShape();
  const auto [known, is_new] = shapes_.try_emplace(&shape);
  if (is_new) known->second = geometry_of(shape, unit_, blast_segments);
  const auto& [solids, mesh] = known->second;

  Aabb box;
  for (const Solid& solid : solids) box.add(solid.aabb());
  for (const Vec3& vertex : mesh.vertices) box.add(vertex);
  const bool is_convex = solids.size() == 1 && mesh.triangles.empty();
  Sampler sampler(*this, object, to_si(object.getWorldTransform(), unit_),
                  is_convex ? infinity : CONVEX_DISTANCE_MARGIN * unit_,
                  std::max(length(box.size()) / 6, 0.1));
  Exposure exposure;
  for (const Solid& solid : solids) {
    for (const Face& face : solid.faces) sampler.add(solid, face, exposure);
  }
  for (const glm::ivec3& corners : mesh.triangles)
    sampler.add({mesh.vertices[corners.x], mesh.vertices[corners.y], mesh.vertices[corners.z]},
                exposure);
  return exposure;
}

std::vector<Exposure> BlastWave::on_pieces(const RigidPart& part) const {
  const Lattice& lattice = part.lattice;
  std::vector<Exposure> exposures(lattice.pieces.size());
  if (!may_reach(*part.body())) return exposures;
  const double margin =
      part.body()->getCollisionShape()->isConvex() ? infinity : part.hull_excess();
  Sampler sampler(*this, *part.body(), part.place(), margin, 0.25);
  const auto faces = exposed_faces(lattice);
  for (int piece = 0; piece < std::ssize(faces); ++piece) {
    for (const Face* face : faces[piece])
      sampler.add(lattice.cell(piece).solid, *face, exposures[piece]);
  }
  return exposures;
}

}  // namespace impactlab::fracture::detail
