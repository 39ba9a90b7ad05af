# The report of scripts/coverage. It reads the legal bins, the table of probes, and the counts that
# the tests have left, in any order. The signals with bits that have not toggled go to toggle_file.
BEGIN { FS = "\t"; goal = 98; most_listed = 50 }

function folder_of(path,   parts) { split(path, parts, "/"); return parts[1] "/" parts[2] }
function percent(part, whole) { return whole ? sprintf("%.2f%%", 100 * part / whole) : "-" }

function text_of(path, line,   n, text) {
  if (!(path in read)) {
    read[path]
    while ((getline text <path) > 0) { sub(/^ +/, "", text); source[path, ++n] = text }
    close(path)
  }
  return source[path, line]
}

function note_folder(folder) { if (!(folder in known)) { known[folder]; folders[++folder_count] = folder } }

$1 == "legal" {
  if (!bins[$2]++) groups[++group_count] = $2
  legal[$2, $3]
  bin_list[++bin_count] = $2 SUBSEP $3
}
$1 == "bin" { reached[$2, $3] }

$1 == "line" || $1 == "excluded" {
  place = $3 SUBSEP $4
  if (!(place in probes)) places[++place_count] = place
  probes[place] = probes[place] " " ($1 == "excluded" ? "x" : "") $2
}
$1 == "constant" { constants++ }
$1 == "ran" { ran[$2] }

$1 == "signal" { signal_path[$2] = $3; signal_name[$2] = $3 ":" $4 ": " $5; signal_count++ }
$1 == "toggles" && !seen[$0]++ {
  if (length($3) > width[$2]) width[$2] = length($3)
  for (bit = length($3); bit > 0; bit--) {
    digit = substr($3, bit, 1) + 0
    if (digit && digit != edges[$2, bit]) edges[$2, bit] = edges[$2, bit] ? 3 : digit
  }
}

# A line has run if every statement that starts on it has.
function count_lines(   i, j, at, ids, missed, waived, folder) {
  for (i = 1; i <= place_count; i++) {
    split(places[i], at, SUBSEP)
    missed = waived = 0
    for (j = split(probes[places[i]], ids, " "); j > 0; j--) {
      if (ids[j] ~ /^x/) waived += !(substr(ids[j], 2) in ran)
      else missed += !(ids[j] in ran)
    }
    note_folder(folder = folder_of(at[1]))
    if (waived && !missed) { excluded[folder]++; excluded["all"]++; continue }
    lines[folder]++; lines["all"]++
    if (missed) printf "%s:%d: not run: %s\n", at[1], at[2], text_of(at[1], at[2])
    else { run[folder]++; run["all"]++ }
  }
}

function count_toggles(   id, bit, both, folder) {
  printf "" >toggle_file
  for (id = 0; id < signal_count; id++) {
    both = 0
    for (bit = 1; bit <= width[id]; bit++) both += edges[id, bit] == 3
    folder = folder_of(signal_path[id])
    bits[folder] += width[id]; bits["all"] += width[id]
    toggled[folder] += both; toggled["all"] += both
    if (both < width[id]) printf "%s: %d of %d bits\n", signal_name[id], both, width[id] >toggle_file
  }
}

function count_bins(   i, bin, at) {
  for (i = 1; i <= bin_count; i++) {
    split(bin_list[i], at, SUBSEP)
    if (bin_list[i] in reached) filled[at[1]]++
    else if (++empty <= most_listed) printf "empty bin of %s: %s\n", at[1], at[2]
  }
  if (empty > most_listed) printf "and %d more empty bins\n", empty - most_listed
  for (bin in reached) {
    if (bin in legal) continue
    split(bin, at, SUBSEP)
    printf "reached, but not among the legal bins of %s: %s\n", at[1], at[2]
    strays++
  }
}

END {
  count_lines(); count_toggles(); count_bins()
  folders[++folder_count] = "all"
  row = "%-16s %6s %6s %8s %9s %8s %8s %8s\n"
  printf "\n" row, "RTL", "Lines", "Run", "", "Excluded", "Bits", "Toggled", ""
  for (i = 1; i <= folder_count; i++) {
    f = folders[i]
    printf row, f, lines[f] + 0, run[f] + 0, percent(run[f], lines[f]), excluded[f] + 0,
           bits[f] + 0, toggled[f] + 0, percent(toggled[f], bits[f])
  }
  printf "%d functions that make constants have no probes. %s has the bits that stood still.\n",
         constants, toggle_file
  printf "\n%-16s %6s %8s\n", "Function", "Bins", "Reached"
  for (i = 1; i <= group_count; i++) printf "%-16s %6d %8d\n", groups[i], bins[groups[i]], filled[groups[i]]

  if (!lines["all"] || 100 * run["all"] < goal * lines["all"]) failure = "; under " goal "% of the lines have run"
  if (empty) failure = failure "; empty bins: " empty
  if (strays) failure = failure "; bins that should not exist: " strays
  print "\ncoverage: " (failure ? "failed" failure : "passed")
  exit failure != ""
}
