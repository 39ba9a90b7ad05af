# Prints each row of a GTKWave view as "GROUP/ROW: VALUE...", with enums by name. It fails if the
# waveform lacks a signal of the view, which GTKWave would drop without a word.
# Usage: awk -f read_view.awk VIEW.gtkw WAVEFORM.vcd

function complain(signal, cause) {
  print ARGV[1] ": " signal " " cause > "/dev/stderr"
  failed = 1
}

function change(id, bits) {
  if (!(id in values) || bits == last[id]) return
  last[id] = bits
  values[id] = values[id] " " ((table_of[id], bits) in names ? names[table_of[id], bits] : bits)
}

# The view. A signal's line is "+{ROW} PATH", or the path alone.
NR == FNR {
  if (/^@/) by_name = /^@1........$/
  else if (/^-/) group = substr($0, 2)
  else if (!/^[[*]/ && NF > 0) {
    signals[++rows] = $NF
    title[$NF] = group "/" substr($0, 3, index($0, "}") - 3)
    wants_names[$NF] = by_name
  }
  next
}

$1 == "$scope" { depth++; path[depth] = path[depth - 1] $3 "."; next }
$1 == "$upscope" { depth--; next }

# An enum's table is "TYPE COUNT NAME... BITS... NUMBER". An empty one with that number comes before
# each variable of the type.
$1 == "$attrbegin" && $3 == "07" {
  if ($4 == "\"\"") table = $5
  else for (i = 1; i <= $5; i++) names[$(NF - 1), $(5 + $5 + i)] = $(5 + i)
  next
}

$1 == "$var" {
  signal = path[depth] $5 ($6 == "$end" ? "" : $6)
  if (signal in title) {
    id_of[signal] = $4
    values[$4] = ""
    last[$4] = "none"
    if (wants_names[signal]) table_of[$4] = table
  }
  table = ""
  next
}

/^b/ { change($2, substr($1, 2)) }
/^[01]/ { change(substr($1, 2), substr($1, 1, 1)) }

END {
  for (row = 1; row <= rows; row++) {
    signal = signals[row]
    if (!(signal in id_of)) complain(signal, "is not in the waveform")
    else if (wants_names[signal] && table_of[id_of[signal]] == "") complain(signal, "is no enum")
    else print title[signal] ":" values[id_of[signal]]
  }
  exit failed
}
