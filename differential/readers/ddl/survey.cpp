#include "readers/ddl/survey.hpp"

namespace halfulp::ddl {

Survey::Survey(TextFile& file) {
  try {
    parse(file, *this);
    // The numbers of types that were defined after their use have not been seen yet.
    if (met_undefined_type_ && !style_.is_settled()) parse(file, *this);
  } catch (const InputError&) {
    // The last pass meets the same error, after it has checked the values that come before it.
    return;
  }
}

const Type& Survey::resolve(const Object& object, const Type& type) const {
  if (type.content != Type::Content::named) return type;  // NOLINT(*-from-parameter)
  const auto found = named_types_.find({object.file_index, join_path("/", type.name)});
  return found == named_types_.end() ? type : found->second;
}

void Survey::visit_data(const Object& object, DataBlock& data) {
  if (!object.type) return;
  const Type& type = resolve(object, *object.type);
  met_undefined_type_ = met_undefined_type_ || type.content == Type::Content::named;
  // Long doubles are printed with a format of their own.
  if (type.content != Type::Content::floats || type.width > 64) return;
  while (!style_.is_settled()) {
    const auto token = data.next_number(type.is_complex);
    if (!token) return;
    if (const auto numeral = parse_numeral(token->text)) style_.see(*numeral);
  }
}

void Survey::visit_named_type(std::size_t file_index, const std::string& path, const Type& type) {
  named_types_.insert_or_assign({file_index, path}, type);
}

}  // namespace halfulp::ddl
