#include "impactlab/scene/mesh/gltf_document.hpp"

#include <fmt/core.h>

#include <cstring>

#include "impactlab/scene/validation.hpp"

namespace impactlab::scene::mesh {
namespace {

template <class T>
T load_at(std::string_view bytes, std::size_t offset) {
  if (offset > bytes.size() || sizeof(T) > bytes.size() - offset)
    throw std::runtime_error("it is damaged or cut short: some data lies outside its buffer");
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

template <class T>
std::vector<double> load_all(std::string_view bytes, std::size_t stride, std::size_t width,
                             std::size_t count, bool normalized) {
  if (stride == 0) stride = width * sizeof(T);
  std::vector<double> numbers(count * width);
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    numbers[at] = load_at<T>(bytes, at / width * stride + at % width * sizeof(T));
    if (std::is_integral_v<T> && normalized)
      numbers[at] = std::max(numbers[at] / std::numeric_limits<T>::max(), -1.0);
  }
  return numbers;
}

std::string data_of_uri(std::string_view uri) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::size_t comma = uri.find(',');
  if (!uri.substr(0, comma).ends_with(";base64")) return percent_decoded(uri.substr(comma + 1));
  std::string bytes;
  unsigned bits = 0;
  unsigned held = 0;
  for (const char letter : uri.substr(comma + 1)) {
    const std::size_t digit = digits.find(letter);
    if (digit == std::string_view::npos) continue;
    bits = bits << 6U | static_cast<unsigned>(digit);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return bytes;
}

std::size_t size_in(const Json& object, const char* key) {
  return object.value(key, std::size_t{0});
}

}  // namespace

const Json& member(const Json& object, const char* key) {
  static const Json nothing = Json::object();
  return object.contains(key) ? object[key] : nothing;
}

GltfDocument::GltfDocument(const std::filesystem::path& path, MeshFile& file)
    : folder_(path.parent_path()), file_(file), bytes_(read_bytes(path)) {
  const std::string_view text = bytes_.starts_with("glTF") ? unpack_glb() : bytes_;
  root_ = Json::parse(text.substr(0, text.find('\0')));
}

std::string_view GltfDocument::unpack_glb() {
  const std::string_view whole = bytes_;
  const std::size_t length = load_at<std::uint32_t>(whole, 12);
  if (load_at<std::uint32_t>(whole, 8) > whole.size())
    throw std::runtime_error("it is cut short: it has fewer bytes than its header says");
  if (whole.size() >= 28 + length) binary_chunk_ = whole.substr(28 + length);
  return whole.substr(std::min<std::size_t>(20, whole.size()), length);
}

const Json& GltfDocument::item(const char* list, const Json& index) const {
  const Json& items = member(root_, list);
  if (!items.is_array() || !index.is_number() || index < 0 || index >= items.size())
    throw std::runtime_error(
        fmt::format("it refers to {}[{}], which is not there", list, index.dump()));
  return items[index.get<std::size_t>()];
}

std::string_view GltfDocument::buffer(const Json& index) {
  const Json& stated = item("buffers", index);
  if (!stated.contains("uri")) return binary_chunk_;
  const auto [entry, is_new] = buffers_.try_emplace(index.get<std::size_t>());
  if (!is_new) return entry->second;
  const auto& uri = stated["uri"].get_ref<const std::string&>();
  if (uri.starts_with("data:")) return entry->second = data_of_uri(uri);
  const auto path = locate(folder_, uri);
  if (!path)
    throw std::runtime_error(fmt::format("its buffer '{}' is missing", percent_decoded(uri)));
  file_.companions.push_back(path->string());
  return entry->second = read_bytes(*path);
}

std::string_view GltfDocument::view(const Json& index) {
  const Json& stated = item("bufferViews", index);
  const std::string_view whole = buffer(stated.at("buffer"));
  const std::size_t offset = size_in(stated, "byteOffset");
  const std::size_t length = size_in(stated, "byteLength");
  if (offset > whole.size() || length > whole.size() - offset)
    throw std::runtime_error("it is damaged or cut short: a buffer is shorter than its views");
  return whole.substr(offset, length);
}

std::vector<double> GltfDocument::read_numbers(const Json& place, int type, std::size_t width,
                                               std::size_t count, bool normalized) {
  if (!place.contains("bufferView")) return std::vector<double>(count * width);
  std::string_view bytes = view(place["bufferView"]);
  bytes.remove_prefix(std::min(size_in(place, "byteOffset"), bytes.size()));
  const std::size_t stride = size_in(item("bufferViews", place["bufferView"]), "byteStride");
  switch (type) {
    case 5120:
      return load_all<std::int8_t>(bytes, stride, width, count, normalized);
    case 5121:
      return load_all<std::uint8_t>(bytes, stride, width, count, normalized);
    case 5122:
      return load_all<std::int16_t>(bytes, stride, width, count, normalized);
    case 5123:
      return load_all<std::uint16_t>(bytes, stride, width, count, normalized);
    case 5125:
      return load_all<std::uint32_t>(bytes, stride, width, count, normalized);
    case 5126:
      return load_all<float>(bytes, stride, width, count, normalized);
    default:
      throw std::runtime_error(fmt::format("an accessor has the unknown component type {}", type));
  }
}

Elements GltfDocument::elements(const Json& index, std::initializer_list<std::size_t> widths,
                                std::optional<std::size_t> count) {
  const Json& accessor = item("accessors", index);
  const std::string type = accessor.at("type");
  const std::map<std::string, std::size_t> known{
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const std::size_t size = size_in(accessor, "count");
  if (size > 3 * max_triangles) {
    throw std::runtime_error(
        fmt::format("it has more triangles than the limit of {}", max_triangles));
  }
  if (!known.contains(type) || std::ranges::count(widths, known.at(type)) == 0 ||
      size < count.value_or(0)) {
    throw std::runtime_error(
        fmt::format("accessors[{}] has the wrong type or length for its use", index.dump()));
  }
  const std::size_t width = known.at(type);
  const int component = accessor.at("componentType");
  const bool normalized = accessor.value("normalized", false);
  Elements result{width, read_numbers(accessor, component, width, size, normalized)};

  if (const Json& sparse = member(accessor, "sparse"); !sparse.empty()) {
    const std::size_t changes = std::min(size_in(sparse, "count"), size);
    const Json& indices = sparse.at("indices");
    const auto places = read_numbers(indices, indices.at("componentType"), 1, changes, false);
    const auto values = read_numbers(sparse.at("values"), component, width, changes, normalized);
    for (std::size_t at = 0; at < values.size(); ++at) {
      const double place = places[at / width];
      if (!(place >= 0 && place < static_cast<double>(size)))
        throw std::runtime_error("a sparse accessor names an element that is not there");
      result.numbers[static_cast<std::size_t>(place) * width + at % width] = values[at];
    }
  }
  result.numbers.resize(count.value_or(size) * width);
  return result;
}

std::shared_ptr<const frame::Image> GltfDocument::image(const Json& index) {
  const Json& stated = item("images", index);
  auto& known = images_[index.get<std::size_t>()];
  if (known) return known;
  frame::Image made{stated.value("name", "image " + index.dump())};
  const std::string uri = stated.value("uri", "");
  if (stated.contains("bufferView")) {
    made.bytes = view(stated["bufferView"]);
  } else if (uri.starts_with("data:")) {
    made.bytes = data_of_uri(uri);
  } else {
    made.name = uri;
  }
  return known = std::make_shared<const frame::Image>(std::move(made));
}

}  // namespace impactlab::scene::mesh
