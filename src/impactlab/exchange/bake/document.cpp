#include "impactlab/exchange/bake/document.hpp"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "impactlab/exchange/bake.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/files/text.hpp"

namespace impactlab::exchange::gltf {
namespace {

void append_floats(std::vector<float>& list, const auto& vector) {
  list.insert(list.end(), glm::value_ptr(vector), glm::value_ptr(vector) + vector.length());
}

glm::vec3 unit_normal(const glm::vec3& normal) {
  const float length = glm::length(normal);
  return length > 1e-6F && std::isfinite(length) ? normal / length : glm::vec3(0, 1, 0);
}

/// Its place on the plane of the axes that the face is nearest to.
glm::vec2 planar_uv(const frame::Vertex& vertex) {
  const glm::vec3 facing = glm::abs(vertex.normal);
  const glm::vec3& at = vertex.position;
  if (facing.y > std::max(facing.x, facing.z)) return {at.x, at.z};
  return {facing.x > facing.z ? at.z : at.x, -at.y};
}

}  // namespace

Document::Document(std::filesystem::path path, bool inner_uvs)
    : path_(std::move(path)), inner_uvs_(inner_uvs) {
  if (files::lowercase(path_.extension().string()) != bake_extension)
    throw files::InputError({path_.string()}, "a baked file ends in .glb");
  files::refuse_input(path_);
  model_.asset.version = "2.0";
  model_.asset.generator = "Impact Lab";
  model_.scenes.emplace_back().name = files::valid_utf8(path_.stem().string());
  model_.defaultScene = 0;
  model_.buffers.emplace_back();
}

int Document::add_node(std::string_view name, const frame::Pose& pose, int parent) {
  const auto number = static_cast<int>(model_.nodes.size());
  (parent < 0 ? model_.scenes[0].nodes : node(parent).children).push_back(number);
  tinygltf::Node& made = model_.nodes.emplace_back();
  made.name = name.empty() ? "body" : files::valid_utf8(name);
  if (const glm::vec3& at = pose.position; at != glm::vec3(0))
    made.translation = {at.x, at.y, at.z};
  if (pose.orientation != frame::Pose{}.orientation) {
    const glm::dquat turn = glm::normalize(glm::dquat(pose.orientation));
    made.rotation = {turn.x, turn.y, turn.z, turn.w};
  }
  return number;
}

int Document::add_accessor(Pool pool, std::span<const std::byte> bytes, int component, int type,
                           std::size_t count) {
  std::vector<unsigned char>& data = pools_.at(pool);
  tinygltf::Accessor& accessor = model_.accessors.emplace_back();
  accessor.bufferView = pool;  // until the views are made
  accessor.byteOffset = data.size();
  accessor.componentType = component;
  accessor.type = type;
  accessor.count = count;
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  data.insert(data.end(), first, first + bytes.size());
  data.resize((data.size() + 3) / 4 * 4);
  return static_cast<int>(model_.accessors.size()) - 1;
}

int Document::add_floats(Pool pool, std::span<const float> values, int width, bool with_bounds) {
  // The vector types' codes are their widths.
  const int number = add_accessor(pool, std::as_bytes(values), TINYGLTF_COMPONENT_TYPE_FLOAT,
                                  width == 1 ? TINYGLTF_TYPE_SCALAR : width, values.size() / width);
  if (!with_bounds) return number;
  std::vector<double> low(values.begin(), values.begin() + width);
  std::vector<double> high = low;
  for (std::size_t at = 0; at < values.size(); ++at) {
    low[at % width] = std::min<double>(low[at % width], values[at]);
    high[at % width] = std::max<double>(high[at % width], values[at]);
  }
  model_.accessors.back().minValues = std::move(low);
  model_.accessors.back().maxValues = std::move(high);
  return number;
}

tinygltf::Primitive Document::add_primitive(const frame::Model& model,
                                            std::span<const std::uint32_t> corners, bool has_art,
                                            bool inner) {
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> wide;
  wide.reserve(corners.size());
  std::vector<float> positions;
  std::vector<float> normals;
  std::vector<float> uvs;
  std::vector<float> colors;
  for (const std::uint32_t corner : corners) {
    const auto [entry, is_new] = numbers.try_emplace(corner, numbers.size());
    wide.push_back(entry->second);
    if (!is_new) continue;
    const frame::Vertex& vertex = model.vertices[corner];
    append_floats(positions, vertex.position);
    append_floats(normals, unit_normal(vertex.normal));
    if (inner && inner_uvs_) append_floats(uvs, planar_uv(vertex));
    if (!inner && !model.uvs.empty()) append_floats(uvs, model.uvs[corner]);
    if (has_art && !model.colors.empty()) append_floats(colors, model.colors[corner]);
  }

  tinygltf::Primitive primitive;
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
  primitive.attributes["POSITION"] = add_floats(triples, positions, 3, true);
  primitive.attributes["NORMAL"] = add_floats(triples, normals, 3);
  if (!uvs.empty()) primitive.attributes["TEXCOORD_0"] = add_floats(pairs, uvs, 2);
  if (!colors.empty()) primitive.attributes["COLOR_0"] = add_floats(quadruples, colors, 4);
  const bool fits = numbers.size() < std::numeric_limits<std::uint16_t>::max();
  const std::vector<std::uint16_t> narrow(wide.begin(), fits ? wide.end() : wide.begin());
  primitive.indices = add_accessor(
      indices, fits ? std::as_bytes(std::span(narrow)) : std::as_bytes(std::span(wide)),
      fits ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT : TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT,
      TINYGLTF_TYPE_SCALAR, wide.size());
  return primitive;
}

const std::vector<Document::Shape>& Document::shapes_of(
    const std::shared_ptr<const frame::Model>& model) {
  const auto [entry, is_new] = shapes_.try_emplace(model);
  if (!is_new) return entry->second;
  std::vector<frame::Section> sections = model->sections;
  if (sections.empty()) sections.push_back({0, static_cast<std::uint32_t>(model->indices.size())});
  // What has no material of its own gathers into outer and inner faces.
  std::array<std::vector<std::uint32_t>, 2> bare;
  for (const frame::Section& section : sections) {
    const auto corners =
        std::span(model->indices).subspan(section.first_index, section.index_count);
    if (section.material && !corners.empty())
      entry->second.push_back({add_primitive(*model, corners, true, false), section.material});
    for (std::size_t at = 0; !section.material && at < corners.size(); ++at)
      bare.at(model->vertices[corners[at - at % 3]].fractured ? 1 : 0).push_back(corners[at]);
  }
  for (const bool inner : {false, true}) {
    if (const auto& corners = bare.at(inner ? 1 : 0); !corners.empty())
      entry->second.push_back({add_primitive(*model, corners, false, inner), nullptr, inner});
  }
  return entry->second;
}

int Document::add_mesh(const Appearance& appearance, std::string_view name) {
  if (!appearance.model) return -1;
  tinygltf::Mesh mesh;
  std::vector<int> materials;
  for (const Shape& shape : shapes_of(appearance.model)) {
    materials.push_back(shape.material ? add_material(shape.material)
                                       : add_look(appearance, shape.inner));
    mesh.primitives.push_back(shape.primitive);
    mesh.primitives.back().material = materials.back();
  }
  if (materials.empty()) return -1;
  const auto [entry, is_new] =
      meshes_.try_emplace({appearance.model.get(), materials}, model_.meshes.size());
  mesh.name = files::valid_utf8(name);
  if (is_new) model_.meshes.push_back(std::move(mesh));
  return entry->second;
}

void Document::add_channel(int node, const std::string& path, const std::vector<float>& times,
                           std::span<const float> values, const std::string& interpolation) {
  if (model_.animations.empty()) model_.animations.emplace_back().name = model_.scenes[0].name;
  tinygltf::Animation& animation = model_.animations.front();
  tinygltf::AnimationChannel& channel = animation.channels.emplace_back();
  channel.sampler = static_cast<int>(animation.samplers.size());
  channel.target_node = node;
  channel.target_path = path;
  const auto [input, is_new] = times_.try_emplace(times);
  if (is_new) input->second = add_floats(keys, times, 1, true);
  tinygltf::AnimationSampler& sampler = animation.samplers.emplace_back();
  sampler.input = input->second;
  sampler.output = add_floats(keys, values, static_cast<int>(values.size() / times.size()));
  sampler.interpolation = interpolation;
}

int Document::add_view(std::span<const unsigned char> bytes) {
  std::vector<unsigned char>& data = model_.buffers.front().data;
  tinygltf::BufferView& view = model_.bufferViews.emplace_back();
  view.buffer = 0;
  view.byteOffset = data.size();
  view.byteLength = bytes.size();
  data.insert(data.end(), bytes.begin(), bytes.end());
  data.resize((data.size() + 3) / 4 * 4);
  return static_cast<int>(model_.bufferViews.size()) - 1;
}

std::size_t Document::write() && {
  std::array<int, pool_count> views{};
  for (std::size_t pool = 0; pool < pool_count; ++pool) {
    if (pools_.at(pool).empty()) continue;
    views.at(pool) = add_view(std::exchange(pools_.at(pool), {}));
    tinygltf::BufferView& view = model_.bufferViews.back();
    if (pool == indices) view.target = TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER;
    if (pool > quadruples) continue;
    view.target = TINYGLTF_TARGET_ARRAY_BUFFER;
    view.byteStride = (pool - pairs + 2) * sizeof(float);
  }
  for (tinygltf::Accessor& accessor : model_.accessors)
    accessor.bufferView = views.at(accessor.bufferView);
  if (model_.bufferViews.empty()) model_.buffers.clear();

  std::ostringstream stream;
  tinygltf::TinyGLTF writer;
  writer.SetImageWriter(nullptr, nullptr);  // They are in the buffer already.
  if (!writer.WriteGltfSceneToStream(&model_, stream, false, true))
    throw std::runtime_error(path_.string() + ": it could not be put together");
  if (stream.view().size() > std::numeric_limits<std::uint32_t>::max()) {
    throw files::InputError({path_.string()},
                            "a .glb file holds at most 4 GiB; give a shorter duration or --fps");
  }
  files::write_file(path_, stream.view());
  return stream.view().size();
}

}  // namespace impactlab::exchange::gltf
