# Turns the output of Yosys's "stat" into a table of resources by unit, on the ECP5 or the 7 series.
# A cell counts as the LUTs whose place it takes, and a block RAM in units of 18 Kibit.

function weigh(resource, list,    words, count, i) {
  count = split(list, words, " ")
  for (i = 1; i < count; i += 2) {
    resource_of[words[i]] = resource
    weight[words[i]] = words[i + 1]
  }
}

function row(unit) {
  printf Format, unit, used[unit, "lut"] + 0, used[unit, "flop"] + 0, used[unit, "ram"] + 0,
    used[unit, "multiplier"] + 0
}

BEGIN {
  Format = "%-30s %7s %11s %11s %12s\n"
  weigh("lut", "LUT4 1 CCU2C 2 TRELLIS_DPR16X4 6")
  weigh("lut", "INV 1 LUT1 1 LUT2 1 LUT3 1 LUT5 1 LUT6 1 SRL16E 1 SRLC32E 1")
  weigh("lut", "RAM32M 4 RAM64M 4 RAM64X1S 1 RAM64X1D 2 RAM128X1D 4")
  weigh("flop", "TRELLIS_FF 1 FDRE 1 FDSE 1")
  weigh("ram", "DP16KD 1 RAMB18E1 1 RAMB36E1 2")
  weigh("multiplier", "MULT18X18D 1 DSP48E1 1")

  Units = split("u_scalar=Scalar core and fetch,u_descriptor=Descriptor unit,u_load=Load," \
    "u_store=Store,u_move=Move,u_cube=CUBE: control,u_a=CUBE: feeder A,u_b=CUBE: feeder B," \
    "u_array=CUBE: array,u_post=CUBE: post-processing,u_tile_store=Local tiles," \
    "top=Shared tiles + bus + registers,u_link=Serial link,u_memory=Memory", pairs, ",")
  for (i = 1; i <= Units; i++) {
    split(pairs[i], pair, "=")
    order[i] = title[pair[1]] = pair[2]
  }
}

$2 == "design" { exit }

# A unit's module is named after the path of its instance.
$1 == "===" {
  instance = $2
  unit = sub(/.*\./, "", instance) ? title[instance] : title["top"]
}

$2 in weight {
  built[unit] = 1
  used[unit, resource_of[$2]] += $1 * weight[$2]
  used["Total", resource_of[$2]] += $1 * weight[$2]
}

END {
  printf Format, "Unit", "LUTs", "Flip-flops", "Block RAMs", "Multipliers"
  for (i = 1; i <= Units; i++) if (order[i] in built) row(order[i])
  row("Total")
}
