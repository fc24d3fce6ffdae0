- name: undeclared-results-give-a-list-per-field-seen
  workflow: |
    actions: [{name: r, component: "kit:raw", each: {items: "{{ var.rows }}"}, vars: {value: "{{ item }}"}}]
    outputs: {whole: "{{ r }}", a: "{{ r.a }}", never: "{{ r.never }}"}
  runs:
    - {input: {rows: [{a: 1}, {b: [2]}]}, expect: {output: {whole: {a: [1, null], b: [null, [2]]}, a: [1, null], never: [null, null]}}}
    - {input: {rows: [5]}, expect: {output: {whole: {output: [5]}, a: [null], never: [null]}}}
    - {input: {rows: []}, expect: {output: {whole: {}, a: [], never: []}}}
    - {input: {}, expect: {output: {whole: {}, a: [], never: []}}}

- name: declared-results-give-their-lists-even-for-no-element
  workflow: |
    actions:
      - {name: p, component: "own:point", each: {items: []}}
      - {name: w, component: "own:word", each: {items: []}}
      - {name: m, component: map, each: {items: []}, vars: {value: "{{ item }}", mapping: {k: a.b}}}
    outputs: {p: "{{ p }}", w: "{{ w }}", m: "{{ m }}"}
  components:
    own.py: |
      from dataclasses import dataclass
      from stepfold_handlers import component

      @dataclass
      class Point:
          x: int
          y: int

      @component
      def point() -> Point:
          return Point(1, 2)

      @component
      def word() -> str:
          return "w"
  expect: {output: {p: {x: [], y: []}, w: {output: []}, m: {k: []}}}

- name: output-reads-collected-fields
  workflow: |
    - {name: r, component: "kit:raw", each: {items: []}, vars: {value: "{{ item }}"}}
    - {name: e, component: "kit:echo", vars: {value: "{{ output.id }}"}}
  expect: {calls: [[]]}

- name: a-skipped-step-replaces-its-earlier-lists-with-empty-ones
  workflow: |
    actions:
      - {name: r, component: "kit:raw", vars: {value: {id: old}}}
      - name: g
        component: group
        if: "{{ var.go }}"
        actions: [{name: r, component: "kit:raw", each: {items: [{id: 1}]}, vars: {value: "{{ item }}"}}]
    outputs: {ids: "{{ r.id }}"}
  runs:
    - {input: {go: true}, expect: {output: {ids: [1]}}}
    - {expect: {output: {ids: []}}}

- name: a-same-named-else-replaces-the-empty-lists
  workflow: |
    actions:
      - name: r
        component: kit:raw
        if: "{{ var.go }}"
        each: {items: [{id: 1}]}
        vars: {value: "{{ item }}"}
        else: {name: r, component: var, vars: {var: why, value: skipped}}
    outputs: {id: "{{ r.id }}", why: "{{ r.why }}"}
  runs:
    - {input: {go: true}, expect: {output: {id: [1], why: [null]}}}
    - {expect: {output: {id: null, why: skipped}}}

- name: an-else-that-does-not-run-publishes-empty-lists
  workflow: |
    actions:
      - name: a
        component: var
        if: "{{ var.go }}"
        vars: {var: v, value: 1}
        else: {name: b, component: var, each: {items: [2]}, vars: {var: v, value: "{{ item }}"}}
    outputs: {b: "{{ b.v }}"}
  runs: [{input: {go: true}, expect: {output: {b: []}}}, {expect: {output: {b: [2]}}}]

- name: where-then-skip-then-limit-and-index-stays
  workflow: |
    - name: kept
      component: var
      each: {items: "{{ var.xs }}", where: "{{ item }}", skip: "{{ var.skip }}", limit: "{{ var.limit }}"}
      vars: {var: at, value: "{{ index }}"}
  runs:
    - {input: {xs: [0, 1, 0, 1, 1, 1], skip: 1, limit: 2}, expect: {output: {at: [3, 4]}}}
    - {input: {xs: {d: 1, a: 0, c: 1, b: 1}, skip: 1}, expect: {output: {at: [c, d]}}}
    - {input: {xs: [1, 1]}, expect: {output: {at: [0, 1]}}}
    - {input: {xs: [1], skip: 5}, expect: {output: {at: []}}}
    - {input: {xs: [1], limit: -1}, expect: {error: {name: Stepfold.Expression, message: limit, step: kept}}}
    - {input: {xs: [1], skip: "1"}, expect: {error: {name: Stepfold.Expression, message: skip}}}

- name: where-sees-every-element-before-any-runs
  workflow: |
    - {name: e, component: "kit:echo", each: {items: [1, text], where: "{{ item | gt:0 }}", limit: 1}, vars: {value: "{{ item }}"}}
  expect: {error: {name: Stepfold.Expression, step: e}, calls: []}

- name: type-insists-or-converts
  workflow: |
    actions:
      - {name: a, component: var, each: {items: "{{ var.list }}", type: list}, vars: {var: v, value: "{{ item }}"}}
      - {name: b, component: var, each: {items: "{{ var.map }}", type: map}, vars: {var: v, value: "{{ item }}"}}
      - {name: c, component: var, each: {items: "{{ var.lines }}", type: lines}, vars: {var: v, value: "{{ item }}"}}
      - {name: d, component: var, each: {items: "{{ var.json }}", type: json}, vars: {var: v, value: "{{ item }}"}}
      - {name: e, component: var, each: {items: "{{ var.any }}"}, vars: {var: v, value: "{{ item }}"}}
    outputs: {all: "{{ [a.v, b.v, c.v, d.v, e.v] }}"}
  runs:
    - {input: {list: [1], map: {k: 2}, lines: "x\r\n\ny", json: '{"b": 4, "a": 3}'}, expect: {output: {all: [[1], [2], [x, "y"], [3, 4], []]}}}
    - {input: {list: {k: 1}}, expect: {error: {name: Stepfold.Expression, step: a}}}
    - {input: {map: [1]}, expect: {error: {name: Stepfold.Expression, step: b}}}
    - {input: {lines: 5}, expect: {error: {name: Stepfold.Expression, step: c}}}
    - {input: {json: "[1,"}, expect: {error: {name: Stepfold.Expression, step: d}}}
    - {input: {any: text}, expect: {error: {name: Stepfold.Expression, step: e}}}

- name: concurrency-overlaps-elements-and-keeps-their-order
  files:
    nap.yaml: |
      actions: [{name: nap, component: sleep, vars: {for: "{{ var.s }}s"}}]
      outputs: {slept: "{{ var.s }}"}
  workflow: |
    - {name: n, component: nap, each: {items: [9, 2, 4], concurrency: "{{ var.n }}"}, vars: {s: "{{ item }}"}}
  runs:
    - {input: {n: 2}, expect: {output: {slept: [9, 2, 4]}, elapsed: 9}}
    - {expect: {output: {slept: [9, 2, 4]}, elapsed: 15}}
    - {input: {n: 0}, expect: {error: {name: Stepfold.Expression, message: concurrency}}}

- name: a-failed-step-publishes-nothing
  workflow: |
    - {name: f, component: "kit:flaky", each: {items: [0, 1]}, vars: {key: "k{{ item }}", failures: "{{ item }}"}}
    - {name: end, component: "kit:echo", always: true, vars: {value: ["{{ f }}", "{{ f.attempts }}"]}}
  expect: {error: {name: ConnectionError, step: f}, calls: [k0, k1, [null, null]]}

- name: retry-may-read-the-element
  workflow: |
    - {name: f, component: "kit:flaky", each: {items: [2, 3]}, retry: {count: "{{ item }}", delay: "{{ item }}"}, vars: {key: "k{{ item }}", failures: 1}}
  expect: {output: {attempts: [2, 2]}, elapsed: 5}

- name: sleep-wait-and-fail-run-per-element
  workflow: |
    - {name: nap, component: sleep, each: {items: [1s, 2s]}, vars: {for: "{{ item }}"}}
    - {name: bad, component: fail, each: {items: "{{ var.ns }}", where: "{{ item | lt:0 }}"}, vars: {message: "row {{ index }}"}}
    - {name: votes, component: wait, each: {items: [a, b]}, vars: {signal: vote, timeout: 10s}}
  runs:
    - {args: [--signal, vote=1], expect: {output: {payload: [1, null], timed_out: [false, true]}, elapsed: 13}}
    - {input: {ns: [1, -1, -2]}, expect: {error: {name: Stepfold.Failed, message: row 1, step: bad}}}

- name: failed-elements-leave-the-lists-and-keep-their-index
  workflow: |
    - name: half
      component: var
      each: {items: "{{ var.xs }}", skip: 1}
      on_error: continue
      vars: {var: n, value: "{{ 8 | div:item }}"}
    - name: e
      component: var
      vars: {var: v, value: ["{{ half.n }}", "{{ half.errors | pluck:'index' }}", "{{ half.error.name }}"]}
  runs:
    - {input: {xs: [0, 4, 0, 2]}, expect: {output: {v: [[2, 4], [2], null]}}}
    - {input: {xs: {a: 1, b: 0}}, expect: {output: {v: [[], [b], null]}}}
    - {input: {xs: no list}, expect: {output: {v: [[], [], Stepfold.Expression]}}}

- name: a-skipped-step-with-on-error-has-no-errors
  workflow: |
    actions:
      - {name: r, component: "kit:raw", if: "{{ var.go }}", each: {items: [1]}, on_error: continue, vars: {value: "{{ item }}"}}
    outputs: {whole: "{{ r }}", parts: ["{{ r.output }}", "{{ r.errors }}", "{{ r.error }}"]}
  runs:
    - {expect: {output: {whole: {errors: []}, parts: [[], [], null]}}}
    - {input: {go: true}, expect: {output: {whole: {output: [1], errors: []}, parts: [[1], [], null]}}}

- name: an-else-that-is-not-taken-has-empty-lists-though-a-sleep-has-its-name
  workflow: |
    actions:
      - name: s
        component: sleep
        if: "{{ var.rest }}"
        vars: {for: 3s}
        else: {name: s, component: "kit:double", each: {items: [1, 2]}, vars: {n: "{{ item }}"}}
    outputs: {ns: "{{ s.n }}"}
  runs:
    - {input: {rest: true}, expect: {output: {ns: []}}}
    - {input: {rest: false}, expect: {output: {ns: [2, 4]}}}
