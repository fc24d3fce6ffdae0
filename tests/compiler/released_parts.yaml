# Workflows, and the numbered names that each private machine took or gave back in the first release, b825f04.
# `sends` are exactly those that its main machine sent.

in a group:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: g
      component: group
      actions:
        - name: round
          component: loop
          vars: {max: 9000, until: "{{ seat.n | gt:first.n }}"}
          actions:
            - {name: seat, component: "k:do", vars: {n: "{{ first.n }}"}}
            - {name: p, component: sleep, vars: {for: 1h}}
        - {name: o, component: "k:do", vars: {n: 1}}
    - {name: e, component: "k:do", always: true, vars: {n: "{{ o.n }}"}}
  names:
    m--loop1: [index#2, n#1, run error#1]
  sends:
    loop1: [index#2, n#1, run error#1]

in a retried group:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: g
      component: group
      retry: {count: 2}
      actions:
        - name: round
          component: loop
          vars: {max: 9000, until: "{{ seat.n | gt:first.n }}"}
          actions:
            - {name: seat, component: "k:do", vars: {n: "{{ first.n }}"}}
            - {name: p, component: sleep, vars: {for: 1h}}
        - {name: o, component: "k:do", vars: {n: 1}}
    - {name: e, component: "k:do", always: true, vars: {n: "{{ o.n }}"}}
  names:
    m--loop1: [attempt#3, index#3, n#1, next#1, o#2, run error#1]
  sends:
    loop1: [attempt#3, index#3, n#1, next#1, o#2, run error#1]

in a retried parallel group:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: g
      component: group
      retry: {count: 2}
      parallel: true
      actions:
        - name: round
          component: loop
          vars: {max: 9000, until: "{{ seat.n | gt:first.n }}"}
          actions:
            - {name: seat, component: "k:do", vars: {n: "{{ first.n }}"}}
            - {name: p, component: sleep, vars: {for: 1h}}
        - {name: o, component: "k:do", vars: {n: 1}}
    - {name: e, component: "k:do", always: true, vars: {n: "{{ o.n }}"}}
  names:
    m--loop1: [index#4, n#1]
    m--loop2: [attempt#3, error#5, index#3, n#2, o#3, run error#1]
  sends:
    loop1: [index#4, n#1]
    loop2: [attempt#3, n#2, o#3, run error#1]

in two retried groups:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: h
      component: group
      retry: {count: 2}
      actions:
        - name: g
          component: group
          retry: {count: 2}
          actions:
            - name: round
              component: loop
              vars: {max: 9000, until: "{{ seat.n | gt:first.n }}"}
              actions:
                - {name: seat, component: "k:do", vars: {n: "{{ first.n }}"}}
                - {name: p, component: sleep, vars: {for: 1h}}
  names:
    m--loop1: [attempt#7, attempt#8, index#5, n#1, next#1]

in a cached group in a retried one:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: h
      component: group
      retry: {count: 2}
      actions:
        - name: g
          component: group
          cache: {for: 1h}
          actions:
            - name: round
              component: loop
              vars: {max: 9000, until: "{{ seat.n | gt:first.n }}"}
              actions:
                - {name: seat, component: "k:do", vars: {n: "{{ first.n }}"}}
                - {name: p, component: sleep, vars: {for: 1h}}
  names:
    m--loop1: [attempt#3, attempts#2, delay#2, entry#21, index#3, n#1, next#1]

after a timed group:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: g
      component: group
      timeout: 1h
      actions:
        - {name: o, component: "k:do", vars: {n: 1}}
    - name: round
      component: loop
      vars: {max: 9000, until: "{{ seat.n | gt:first.n }}"}
      actions:
        - {name: seat, component: "k:do", vars: {n: "{{ first.n }}"}}
        - {name: p, component: sleep, vars: {for: 1h}}
  names:
    m--loop1: [index#2, n#1]

batches in an each block:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: h
      component: each
      vars: {items: "{{ var.list }}"}
      actions:
        - {name: b, component: "k:do", each: {items: "{{ var.list }}"}, large: true, vars: {n: "{{ item }}"}}
        - {name: o, component: "k:do", vars: {n: "{{ o.n | default:h.index }}"}}
  names:
    m--batch1: [batch#2]

with a step named pass:
  workflow: |
    - {name: first, component: "k:do", vars: {n: 5}}
    - name: round
      component: loop
      vars: {max: 9000, until: "{{ pass.n | gt:first.n }}"}
      actions:
        - {name: pass, component: "k:do", vars: {n: "{{ pass.n | default:first.n }}"}}
        - {name: p, component: sleep, vars: {for: 1h}}
  names:
    m--loop1: [index#2, n#1, pass#2]

appending to a large list:
  workflow: |
    actions:
      - name: h
        component: each
        large: true
        vars: {items: "{{ var.list }}"}
        actions:
          - {name: o, component: "k:do", vars: {n: "{{ h.output }}"}}
          - {name: all, component: var, vars: {var: value, value: "{{ o.n }}", append: true}}
          - {name: last, component: "k:do", vars: {n: "{{ all.value | length }}"}}
    outputs: {all: "{{ all.value }}"}
  names:
    m--loop1: [all#3, items#2, length#2, position#2]
