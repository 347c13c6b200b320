rules:
  - name: places
    match: 'v: lds'
    where:
      - v.sise > 4
      - 'v.name == "é''s" and v.dinamic'
      - "v.name == \"\u00e9\"\tand \
         v.zeroes"
      - |
        v.size > 0 and
          v.aling > 4
      - >-
        v.size > 0

        and v.nam == ""
      - v.size > 0
        and v.knew
    do:
      - gain: 1
  - name: cut-short
    match: "v: lds"
    do:
      - gain: "1 +"
