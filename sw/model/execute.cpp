// The operands of an instruction, the checks common to all instructions, and the scalar
// instructions for control flow and system requests.
#include "sw/model/execute.hpp"

#include "sw/base/bits.hpp"

namespace pto::model {
namespace {

using isa::BundleKind;

constexpr uint64_t kExitRequest = 1;
constexpr uint64_t kExitService = 94;

// ApplyScalarRightModifier
uint64_t modified(uint64_t value, isa::Modifier modifier) {
  switch (modifier) {
    case isa::Modifier::kSW:
      return static_cast<uint64_t>(sign_extend(value, 32));
    case isa::Modifier::kUW:
      return field(value, 0, 32);
    case isa::Modifier::kNeg:
      return -value;
    case isa::Modifier::kNot:
      return ~value;
    default:
      return value;
  }
}

// ScalarOperationApplicable, for the system instructions
bool system_placement_legal(const Pe& pe, const isa::FormInfo& form) {
  const Action action = form.action;
  if (form.form_class != isa::FormClass::kSYS || action == Action::kSetTarget) return true;
  if (action == Action::kReadBundle) return true;
  return pe.bundle && (pe.bundle->kind == BundleKind::kSystem ||
                       (pe.bundle->kind == BundleKind::kStandard && action == Action::kRequest));
}

// ScalarOperationApplicable, for those that set a bundle's condition or target
void check_steering(const Pe& pe, Action action) {
  if (action == Action::kSetCondition) {
    require(pe.bundle && pe.bundle->branch == isa::Branch::kCOND, Rule::kConditionPlacement);
    require(!pe.bundle->condition_set, Rule::kConditionRepeated);
  } else if (action == Action::kSetTarget || action == Action::kSetTargetOnce) {
    require(pe.bundle && info(pe.bundle->kind).targets, Rule::kTargetPlacement);
    require(action == Action::kSetTarget || !pe.bundle->target_set, Rule::kTargetRepeated);
  }
}

// ScalarImplicitSourceOperandsLegal leaves out the two compressed comparisons.
void check_queues(const Pe& pe, const Operation& operation) {
  if (operation.form.action == Action::kCompare && operation.instruction.bytes == 2) return;
  for (const Field source : {Field::kLeft, Field::kRight, Field::kThird, Field::kFourth}) {
    require(pe.readable(operation[source]), Rule::kQueueEmpty);
  }
}

[[noreturn]] void request_service(const Operation& operation) {
  require(operation.right == kExitRequest, Rule::kRequestType, operation.right);
  require(operation.left == kExitService, Rule::kRequestNumber, operation.left);
  halt({.rule = Rule::kExit, .value = operation.third});
}

void execute_scalar(Pe& pe, const Operation& operation) {
  const Action action = operation.form.action;
  check_steering(pe, action);
  check_queues(pe, operation);
  if (pe.bundle) pe.bundle->in_body = true;
  if (operation.form.form_class == isa::FormClass::kAGU) return execute_access(pe, operation);
  switch (action) {
    case Action::kSetCondition:
      pe.bundle->taken = condition_holds(operation);
      pe.bundle->condition_set = true;
      return;
    case Action::kSetTargetOnce:
      pe.bundle->target_set = true;
      [[fallthrough]];
    case Action::kSetTarget:
      pe.bundle->target = operation.left;
      return;
    case Action::kSetReturn:
      return pe.set_return_address(operation.left + operation.right);
    case Action::kJump:
      pe.step.next_pc = checked_target(operation.left + operation.right);
      return;
    case Action::kReadSystem:
    case Action::kWriteSystem:
      return execute_system_register(pe, operation);
    case Action::kReadBundle:
      return execute_read_bundle(pe, operation);
    case Action::kAssert:
      return require(operation.left != 0, Rule::kAssertion);
    case Action::kFence:
      return pe.reservation.reset();
    case Action::kAdvise:
      return;
    case Action::kAtomic:
      return execute_atomic(pe, operation);
    case Action::kFloat:
      return execute_float(pe, operation);
    case Action::kRequest:
      request_service(operation);
    case Action::kBreakpoint:
      halt({.rule = Rule::kBreakpoint, .value = operation.right});
    default:
      return execute_arithmetic(pe, operation);
  }
}

}  // namespace

Operation::Operation(const Pe& pe, const isa::Instruction& decoded)
    : instruction(decoded),
      form(info(decoded.form)),
      left(pe.read((*this)[Field::kLeft])),
      right(modified(pe.read((*this)[Field::kRight]), decoded.modifier())),
      third(pe.read((*this)[Field::kThird])) {
  if (form.base == isa::Base::kPC) left = pe.step.pc;
  if (form.base == isa::Base::kAlignedPC) left = pe.step.pc & ~uint64_t{3};
  if (decoded.has(Field::kImm)) right = static_cast<uint64_t>(decoded[Field::kImm]);
  if (form.action != Action::kConcat && form.action != Action::kInsert) {
    right <<= (*this)[Field::kShift] + form.scale;
  }
}

void execute(Pe& pe, const isa::Instruction& instruction) {
  const isa::FormInfo& form = info(instruction.form);
  require(system_placement_legal(pe, form),
          form.action == Action::kUnimplemented ? Rule::kMisplacedNotImplemented
                                                : Rule::kSystemPlacement,
          instruction.word);
  require(instruction.legal(), Rule::kReservedField, instruction.word);
  require(form.action != Action::kUnimplemented, Rule::kInstructionNotImplemented,
          instruction.word);
  require(form.action != Action::kFloat || pe.scalar.floats, Rule::kFloatLeftOut, instruction.word);
  require(form.action != Action::kAtomic || pe.scalar.atomics, Rule::kAtomicsLeftOut,
          instruction.word);
  const Operation operation(pe, instruction);
  pe.step.left = operation.left;
  pe.step.right = operation.right;
  pe.step.third = operation.third;
  if (form.form_class != isa::FormClass::kCommand) return execute_scalar(pe, operation);
  if (info(form.action).commits) return execute_between_bundles(pe, operation);
  execute_header(pe, operation);
}

}  // namespace pto::model
