#include "stored_object.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace halfulp::hdf5 {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr double most_cached_bytes = 256 * mebibyte;

/// In floating point, since a file may declare anything.
double product_of(const std::vector<hsize_t>& extents) {
  double product = 1;
  for (const hsize_t extent : extents) product *= static_cast<double>(extent);
  return product;
}

Id open_object(hid_t file, const Request& request) {
  const char* path = request.path.c_str();
  return Id(request.is_attribute
                ? H5Aopen_by_name(file, path, request.attribute.c_str(), H5P_DEFAULT, H5P_DEFAULT)
                : H5Dopen2(file, path, H5P_DEFAULT));
}

bool has_fill_value(hid_t creation) {
  H5D_fill_value_t value = H5D_FILL_VALUE_UNDEFINED;
  H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
  checked(H5Pfill_value_defined(creation, &value));
  checked(H5Pget_fill_time(creation, &time));
  return value != H5D_FILL_VALUE_UNDEFINED && time != H5D_FILL_TIME_NEVER;
}

}  // namespace

StoredObject::StoredObject(hid_t file, const Request& request)
    : is_attribute_(request.is_attribute),
      id_(open_object(file, request)),
      type_(is_attribute_ ? H5Aget_type(id_) : H5Dget_type(id_)),
      element_(type_, request.wants_integers) {
  if (element_.fields().empty()) return;
  read_extents();
  if (is_attribute_) return;
  creation_ = Id(H5Dget_create_plist(id_));
  if (checked(H5Pget_layout(creation_)) != H5D_CHUNKED) return;
  read_chunk_shape();
  // A dataset that is still open would keep the cache that it has.
  id_ = Id();
  id_ = Id(H5Dopen2(file, request.path.c_str(), access_with_cache()));
}

void StoredObject::read_extents() {
  space_ = Id(is_attribute_ ? H5Aget_space(id_) : H5Dget_space(id_));
  extents_.resize(static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space_))));
  Indices limits(extents_.size());
  checked(H5Sget_simple_extent_dims(space_, extents_.data(), limits.data()));
  require_sound(std::ranges::equal(extents_, limits, std::less_equal()),
                "its dataspace is larger than its own maximum");
  if (checked(H5Sget_simple_extent_type(space_)) == H5S_NULL) extents_ = {0};
}

void StoredObject::read_chunk_shape() {
  chunk_.resize(extents_.size());
  const auto rank = static_cast<int>(chunk_.size());
  require_sound(rank > 0 && checked(H5Pget_chunk(creation_, rank, chunk_.data())) == rank &&
                    product_of(chunk_) > 0,
                "its chunks do not fit its dataspace");
}

double StoredObject::chunk_bytes() const {
  return product_of(chunk_) * static_cast<double>(element_.size());
}

// Reading in row-major order comes back to each chunk, so the cache holds one layer of them.
Id StoredObject::access_with_cache() const {
  constexpr double most_slots = 1 << 17;
  double chunks = 1;
  for (std::size_t axis = 1; axis < extents_.size(); ++axis)
    chunks *= std::ceil(static_cast<double>(extents_[axis]) / static_cast<double>(chunk_[axis]));
  const auto slots = static_cast<std::size_t>(std::min(8 * chunks, most_slots)) | 1U;
  const auto bytes = static_cast<std::size_t>(std::min(chunks * chunk_bytes(), most_cached_bytes));
  Id access(H5Pcreate(H5P_DATASET_ACCESS));
  checked(H5Pset_chunk_cache(access, slots, bytes, 1.0));
  return access;
}

std::string StoredObject::why_unreadable() const {
  if (H5Pget_layout(creation_) == H5D_VIRTUAL)
    return "a virtual dataset is not followed; check the files that it maps";
  if (checked(H5Pget_external_count(creation_)) > 0)
    return "external storage is not followed; copy the values in with h5repack";
  const auto filters = static_cast<unsigned>(checked(H5Pget_nfilters(creation_)));
  for (unsigned index = 0; index < filters; ++index) {
    std::array<char, 64> name = {};
    const H5Z_filter_t filter = checked(H5Pget_filter2(creation_, index, nullptr, nullptr, nullptr,
                                                       name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(filter) > 0) continue;
    return "libhdf5 lacks the filter " + std::to_string(filter) + " (" + name.data() +
           "); name its plugin's folder in HDF5_PLUGIN_PATH, or save it with gzip compression";
  }
  if (filters > 0 && chunk_bytes() > most_cached_bytes)
    return "compressed chunks may have at most 256 MiB; make them smaller with h5repack";
  return "";
}

hsize_t StoredObject::written_chunks() const {
  hsize_t count = 0;
  checked(H5Dget_num_chunks(id_, space_, &count));
  return count;
}

double StoredObject::written_share() const {
  if (chunk_.empty()) {
    const auto stored = static_cast<double>(H5Dget_storage_size(id_));
    if (stored == 0 && H5Pget_layout(creation_) == H5D_CONTIGUOUS) return 0;
    const auto element = static_cast<double>(element_.has_pointers() ? 1 : element_.size());
    require_sound(stored >= product_of(extents_) * element,
                  "its storage is smaller than its dataspace");
    return 1;
  }
  double chunks = 1;
  for (std::size_t axis = 0; axis < extents_.size(); ++axis)
    chunks *= std::ceil(static_cast<double>(extents_[axis]) / static_cast<double>(chunk_[axis]));
  return static_cast<double>(written_chunks()) / chunks;
}

Description StoredObject::describe() const {
  constexpr double most_fill_bytes = 16 * mebibyte;
  constexpr double least_share = 0.125;
  Description description{element_.fields(), {extents_.begin(), extents_.end()}};
  const double bytes = product_of(extents_) * static_cast<double>(element_.size());
  if (element_.fields().empty() || is_attribute_ || bytes == 0) return description;
  description.why_unreadable = why_unreadable();
  if (!description.why_unreadable.empty()) return description;
  const double share = written_share();
  description.lacks_fill = share < 1 && !has_fill_value(creation_);
  description.is_sparse = share < least_share && bytes > most_fill_bytes;
  return description;
}

void StoredObject::append_rows(const Indices& corner, std::size_t axis, std::uint64_t outer,
                               std::vector<ElementRange>& rows) const {
  if (corner[axis] >= extents_[axis]) return;
  const ElementRange range{outer * extents_[axis] + corner[axis],
                           std::min(chunk_[axis], extents_[axis] - corner[axis])};
  if (axis + 1 == extents_.size()) {
    rows.push_back(range);
    return;
  }
  for (std::uint64_t index = 0; index < range.count; ++index)
    append_rows(corner, axis + 1, range.first + index, rows);
}

std::vector<ElementRange> StoredObject::written_ranges() const {
  // libhdf5 walks its index from the start to find each chunk.
  constexpr hsize_t most_chunks = 1 << 12;
  constexpr double most_rows = 1 << 22;
  if (chunk_.empty()) return {};
  const hsize_t chunks = written_chunks();
  const double rows_in_chunk = product_of(chunk_) / static_cast<double>(chunk_.back());
  if (chunks > most_chunks || static_cast<double>(chunks) * rows_in_chunk > most_rows) return {};
  std::vector<ElementRange> rows;
  Indices corner(extents_.size());
  for (hsize_t index = 0; index < chunks; ++index) {
    checked(H5Dget_chunk_info(id_, space_, index, corner.data(), nullptr, nullptr, nullptr));
    append_rows(corner, 0, 0, rows);
  }
  std::ranges::sort(rows, {}, &ElementRange::first);
  std::vector<ElementRange> ranges;
  for (const ElementRange& row : rows) {
    const std::uint64_t end = ranges.empty() ? 0 : ranges.back().first + ranges.back().count;
    require_sound(row.first >= end, "its chunks overlap");
    if (ranges.empty() || row.first > end) ranges.push_back({row.first, 0});
    ranges.back().count += row.count;
  }
  return ranges;
}

/// Selects the largest box of consecutive elements from `first`, and returns a space of its shape.
Id StoredObject::select(std::uint64_t first, std::uint64_t most) const {
  if (extents_.empty()) return Id(H5Screate(H5S_SCALAR));
  Indices start(extents_.size());
  for (std::size_t axis = extents_.size(); axis-- > 0; first /= extents_[axis])
    start[axis] = first % extents_[axis];
  Indices box(extents_.size(), 1);
  // libhdf5 needs some kilobytes for each chunk that a read touches.
  hsize_t most_chunks = 1 << 13;
  for (std::size_t axis = extents_.size(); axis-- > 0; most /= box[axis]) {
    box[axis] = std::min<hsize_t>(extents_[axis] - start[axis], most);
    if (!chunk_.empty()) {
      box[axis] = std::min(box[axis], most_chunks * chunk_[axis]);
      most_chunks /= (box[axis] - 1) / chunk_[axis] + 1;
    }
    if (box[axis] < extents_[axis]) break;
  }
  checked(H5Sselect_hyperslab(space_, H5S_SELECT_SET, start.data(), nullptr, box.data(), nullptr));
  return Id(H5Screate_simple(static_cast<int>(box.size()), box.data(), nullptr));
}

Batch StoredObject::read(std::uint64_t first, std::uint64_t most) const {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  const std::size_t size = element_.size();
  most = std::min<std::uint64_t>(most, std::max<std::size_t>(most_bytes / size, 1));
  // An attribute can only be read whole.
  const Id memory = is_attribute_ ? Id(H5Scopy(space_)) : select(first, most);
  const auto count = static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(memory)));
  require_sound(count <= most_packet_bytes / size, "it declares over 512 MiB in one piece");
  std::vector<unsigned char> bytes(count * size);
  checked(is_attribute_ ? H5Aread(id_, type_, bytes.data())
                        : H5Dread(id_, type_, memory, space_, H5P_DEFAULT, bytes.data()));
  Batch batch;
  // Long sequences end a batch early.
  for (std::size_t index = is_attribute_ ? first : 0;
       index < count && batch.elements < most && batch.codes.size() < most_bytes / 4;
       ++index, ++batch.elements)
    element_.append_numbers(&bytes[index * size], batch);
#if H5_VERSION_GE(1, 12, 0)
  if (element_.has_pointers()) H5Treclaim(type_, memory, H5P_DEFAULT, bytes.data());
#else
  if (element_.has_pointers()) H5Dvlen_reclaim(type_, memory, H5P_DEFAULT, bytes.data());
#endif
  return batch;
}

}  // namespace halfulp::hdf5
