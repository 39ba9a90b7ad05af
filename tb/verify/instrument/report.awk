# The report of scripts/mutation. It reads survivors.txt and then the table of mutants, and finds
# each one's verdict in the folder `verdicts`.
BEGIN { goal = 95 }

FILENAME == ARGV[1] {
  if (/^[^# ]/) { key = $1; kind[key] = $2 }
  else if (/^ /) { sub(/^ +/, " "); reason[key] = reason[key] $0 }
  next
}

{
  split($0, field, "\t")
  file = verdicts "/" $1
  if ((getline verdict <file) <= 0) next
  close(file)
  tried++
  if (verdict != "survived") {
    caught++
    hung += verdict ~ /^hung/
    if ($2 in kind) printf "mutant %d was %s, so %s needs no explanation\n", $1, verdict, $2
    next
  }
  printf "%s: mutant %d, %s, survived: %s\n", $3, $1, $2, field[4]
  if ($2 in kind) { explained[kind[$2]]++; printf "    %s:%s\n", kind[$2], reason[$2] }
  else { missed++; print "    NOT EXPLAINED" }
}

END {
  printf "\n%4d mutants\n%4d caught, %d of them by the limit on time\n", tried, caught, hung
  for (each in explained) printf "%4d survived, explained: %s\n", explained[each], each
  printf "%4d survived, not explained\n", missed
  counted = caught + missed
  failed = !counted || 100 * caught < goal * counted
  printf "mutation: %s; caught %d of %d (%.1f%%)\n", failed ? "failed" : "passed", caught, counted,
         counted ? 100 * caught / counted : 0
  exit failed
}
