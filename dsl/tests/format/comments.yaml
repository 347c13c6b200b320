# yaml-language-server: $schema=rules.schema.json
version: 1   # Trails the version.
# Above the rules.
rules:
# Above a rule.
- name: 'spaced'   # Trails the name.
  # Above the match.
  match: ["v:lds"]
  # Above the where.
  where:
  - v.size>4   # Why the first.
  # Why the second.
  - not v.dynamic
  do:
  #/ Not a doc.
  - {replace: "uses(v,f)", with: "0"}

  - gain 1 # Trails a statement.
# Above the imports, which move up.
imports: [fixed]
# The end.
