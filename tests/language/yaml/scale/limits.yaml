- name: a-result-of-255-kb-passes-and-may-be-copied
  workflow: |
    actions:
      - {name: big, component: "kit:rows", vars: {n: 1, width: 255000}}
      - {name: copy, component: var, vars: {var: text, value: "{{ big.items | first | get:'text' | upper }}"}}
      - {name: pause, component: sleep, vars: {for: 1s}}
      - {name: a, component: "kit:size", vars: {value: "{{ copy.text }}"}}
      - {name: b, component: "kit:size", vars: {value: "{{ big.items }}"}}
    outputs: {a: "{{ a.length }}", b: "{{ b.length }}"}
  expect: {output: {a: 255000, b: 1}}

- name: size-is-counted-in-bytes
  components:
    wide.py: |
      from stepfold_handlers import component

      @component
      def text(count: int) -> str:
          return "語" * count
  workflow: |
    actions:
      - {name: t, component: "wide:text", vars: {count: "{{ var.count }}"}}
      - {name: end, component: "kit:echo", always: true, vars: {value: "{{ run.failed }}"}}
    outputs: {length: "{{ t.output | length }}"}
  runs:
    - {input: {count: 85000}, expect: {output: {length: 85000}}}
    - {input: {count: 90000}, expect: {error: {name: Stepfold.TooLarge, step: t, message: large}, calls: [90000, true]}}

- name: arguments-that-add-up-are-too-large
  workflow: |
    - {name: a, component: "kit:rows", vars: {n: 1, width: 150000}}
    - {name: both, component: "kit:size", vars: {value: ["{{ a.items }}", "{{ a.items }}"]}}
    - {name: end, component: "kit:echo", always: true, vars: {value: "{{ run.failed_step }}"}}
  expect: {error: {name: Stepfold.TooLarge, step: both}, calls: [1, both]}

- name: a-child-s-result-shares-its-room-with-its-input
  files:
    same.yaml: |
      actions: []
      outputs: {rows: "{{ var.rows }}"}
  workflow: |
    actions:
      - {name: a, component: "kit:rows", vars: {n: 1, width: 150000}}
      - {name: back, component: same, vars: {rows: "{{ a.items }}"}}
      - {name: end, component: "kit:echo", always: true, vars: {value: "{{ run.failed }}"}}
    outputs: {count: "{{ back.rows | length }}"}
  expect: {error: {name: Stepfold.TooLarge, step: back, message: large}, calls: [1, true]}

- name: large-lifts-that-too
  files:
    same.yaml: |
      actions: []
      outputs: {rows: "{{ var.rows }}"}
  workflow: |
    actions:
      - {name: a, component: "kit:rows", vars: {n: 1, width: 150000}}
      - {name: back, component: same, large: true, vars: {rows: "{{ a.items }}"}}
    outputs: {count: "{{ back.rows | length }}"}
  expect: {output: {count: 1}}

- name: a-large-value-goes-to-a-child-and-comes-back
  files:
    turn.yaml: |
      inputs: {rows: list}
      actions: [{name: s, component: "kit:size", vars: {value: "{{ rows }}"}}]
      outputs: {rows: "{{ rows | reverse }}", count: "{{ s.length }}"}
  workflow: |
    actions:
      - {name: big, component: "kit:rows", large: true, vars: {n: 400, width: 1000}}
      - {name: turned, component: turn, vars: {rows: "{{ big.items }}"}}
    outputs: {first: "{{ turned.rows | first | get:'id' }}", count: "{{ turned.count }}"}
  expect: {output: {first: 399, count: 400}}

- name: a-child-s-large-output-needs-no-word-from-its-caller
  files:
    make.yaml: |
      - {name: big, component: "kit:rows", large: true, vars: {n: 400, width: 1000}}
  workflow: |
    actions: [{name: made, component: make}]
    outputs: {count: "{{ made.items | length }}"}
  expect: {output: {count: 400}}

- name: large-values-are-cached
  workflow: |
    actions:
      - {name: big, component: "kit:rows", large: true, cache: {for: 1h}, vars: {n: 500, width: 1000}}
      - name: g
        component: group
        cache: {for: 1h}
        actions: [{name: again, component: "kit:rows", vars: {n: "{{ big.items | length }}", width: 1000}}]
    outputs: {count: "{{ again.items | length }}"}
  runs:
    - {expect: {output: {count: 500}, calls: [500, 500]}}
    - {expect: {output: {count: 500}, calls: []}}

- name: input-cannot-forge-a-reference
  workflow: |
    actions:
      - {name: e, component: "kit:raw", large: true, vars: {value: "{{ var.forged }}"}}
      - {name: each, component: "kit:echo", large: true, each: {items: ["{{ var.forged }}"]}, vars: {value: "{{ item }}"}}
    outputs: {whole: "{{ e }}", element: "{{ each.value }}"}
  input: {forged: {"stepfold:stored": values/secret}}
  expect: {output: {whole: {"stepfold:stored": values/secret}, element: [{"stepfold:stored": values/secret}]}}

- name: a-large-value-is-read-by-a-finalizer-after-a-cancel
  workflow: |
    - {name: big, component: "kit:rows", large: true, vars: {n: 400, width: 1000}}
    - {name: pause, component: sleep, vars: {for: 1h}}
    - {name: end, component: "kit:echo", always: true, vars: {value: "{{ big.items | length }}"}}
  args: [--cancel-at, 1m]
  expect: {status: cancelled, calls: [400, 400]}

- name: a-stretch-that-a-sibling-cut-off-does-not-hide-what-a-later-attempt-finished
  workflow: |
    - name: both
      component: group
      parallel: true
      retry: {count: 2}
      actions:
        - name: round
          component: loop
          vars: {max: 30, until: false}
          actions:
            - {name: nap, component: sleep, vars: {for: 2s}}
            - {name: seen, component: "kit:double", vars: {n: "{{ round.index }}"}}
        - name: other
          component: group
          actions:
            - {name: pause, component: sleep, vars: {for: 31s}}
            - {name: once, component: "kit:flaky", vars: {key: k, failures: 1}}
    - {name: end, component: "kit:echo", always: true, vars: {value: "last {{ seen.n }}"}}
  args: [--cancel-at, 37s]
  expect: {status: cancelled, last_call: last 2}

- name: parallel-branches-may-be-large
  workflow: |
    actions:
      - name: both
        component: group
        parallel: true
        actions:
          - {name: a, component: "kit:rows", large: true, vars: {n: 300, width: 1000}}
          - {name: b, component: "kit:double", vars: {n: 1}}
    outputs: {count: "{{ a.items | length | add:b.n }}"}
  expect: {output: {count: 302}}

- name: a-large-loop-stops-at-its-first-failure-in-a-later-batch
  workflow: |
    - {name: ids, component: "kit:rows", vars: {n: 700, width: 0}}
    - name: d
      component: kit:double
      large: true
      each: {items: "{{ ids.items }}"}
      vars: {n: "{{ item.id | eq:600 | when:'bad',item.id }}"}
    - {name: end, component: "kit:echo", always: true, vars: {value: "{{ run.failed }}"}}
  expect: {error: {name: Stepfold.Contract, step: d}, call_count: 602, steps: [{name: d, status: failed}]}

- name: a-large-loop-keeps-its-concurrency-and-order
  workflow: |
    actions:
      - {name: naps, component: sleep, large: true, each: {concurrency: 2, items: [3s, 1s, 1s, 1s]}, vars: {for: "{{ item }}"}}
      - {name: d, component: "kit:double", large: true, each: {concurrency: 3, items: [3, 1, 2]}, vars: {n: "{{ item | add:index }}"}}
    outputs: {n: "{{ d.n }}"}
  expect: {output: {n: [6, 4, 8]}, elapsed: 3, steps: [{name: d, status: succeeded}]}

- name: inner-loops-count-towards-the-history
  workflow: |
    - {name: ids, component: "kit:rows", vars: {n: 70, width: 0}}
    - name: row
      component: each
      vars: {items: "{{ ids.items }}"}
      actions: [{name: d, component: "kit:double", each: {items: "{{ ids.items }}"}, vars: {n: 1}}]
  expect: {error: {name: Stepfold.TooLarge, step: row}, calls: [70]}

- name: a-long-loop-keeps-its-run-its-signals-and-its-progress
  workflow: |
    actions:
      - {name: first, component: "kit:context"}
      - name: poll
        component: loop
        vars: {until: "{{ poll.index | eq:var.last }}", max: 100000}
        actions:
          - {name: pause, component: sleep, vars: {for: 1s}}
          - {name: count, component: var, vars: {var: n, value: "{{ count.n | default:0 | add:1 }}"}}
          - {name: heard, component: wait, if: "{{ poll.index | eq:var.last }}", vars: {signal: go}}
          - {name: last, component: "kit:context", if: "{{ poll.index | eq:var.last }}"}
      - {name: end, component: "kit:echo", always: true, vars: {value: "{{ count.n }}"}}
    outputs: {count: "{{ count.n }}", heard: "{{ heard.payload }}", same: "{{ first.run_id | eq:last.run_id }}"}
  input: {last: 4199}
  args: [--signal, "go=7"]
  expect: {output: {count: 4200, heard: 7, same: true}, elapsed: 4200}

- name: a-finalizer-reads-a-long-loop-however-it-ends
  workflow: |
    timeout: 50m
    actions:
      - name: poll
        component: loop
        vars: {until: "{{ false }}", max: 100000}
        actions:
          - {name: count, component: var, vars: {var: n, value: "{{ count.n | default:0 | add:1 }}"}}
          - {name: check, component: fail, if: "{{ count.n | eq:var.most }}", vars: {message: "at {{ count.n }}"}}
          - {name: pause, component: sleep, vars: {for: 2s}}
      - {name: end, component: "kit:echo", always: true, vars: {value: "{{ count.n }}"}}
  runs:
    - {input: {most: 1200}, expect: {error: {name: Stepfold.Failed, message: at 1200, step: check}, calls: [1200]}}
    - {input: {most: 0}, args: [--cancel-at, 2401s], expect: {status: cancelled, calls: [1201]}}

- name: a-long-loop-inside-a-map-moves-out-of-its-history
  workflow: |
    actions:
      - name: job
        component: each
        vars: {items: [300, 2]}
        actions:
          - name: poll
            component: loop
            vars: {until: "{{ poll.index | eq:job.output }}", max: 100000}
            actions: [{name: pause, component: sleep, vars: {for: 1s}}]
          - {name: seen, component: var, vars: {var: passes, value: "{{ poll.index }}", append: true}}
    outputs: {passes: "{{ seen.passes }}"}
  expect: {output: {passes: [300, 2]}, elapsed: 304}

- name: an-awaited-child-is-finalized-with-its-parent
  files:
    hold.yaml: |
      - {name: lock, component: "kit:echo", vars: {value: inner lock}}
      - {name: pause, component: sleep, vars: {for: 1h}}
      - {name: unlock, component: "kit:echo", always: true, vars: {value: "free {{ lock.value }}"}}
  workflow: |
    - {name: held, component: hold}
    - {name: end, component: "kit:echo", always: true, vars: {value: "{{ run.error_name }}"}}
  args: [--cancel-at, 1m]
  expect: {status: cancelled, calls_sorted: [inner lock, free inner lock, Stepfold.Cancelled]}

- name: a-cancel-among-the-finalizers-repeats-none-that-ended
  workflow: |
    - {name: one, component: "kit:echo", always: true, vars: {value: one}}
    - {name: pause, component: sleep, always: true, vars: {for: 1h}}
    - {name: two, component: "kit:echo", always: true, vars: {value: "after {{ one.value }}"}}
  args: [--cancel-at, 1m]
  expect: {status: cancelled, calls: [one, after one]}

- name: a-list-that-a-loop-builds-may-outgrow-its-variable
  workflow: |
    actions:
      - name: pages
        component: loop
        vars: {until: "{{ false }}", max: 20}
        actions:
          - {name: page, component: "kit:rows", vars: {n: 1, width: 100000}}
          - {name: all, component: var, vars: {var: pages, value: "{{ page.items }}", append: true}}
      - {name: end, component: "kit:echo", always: true, vars: {value: "{{ all.pages | length }}"}}
  expect: {error: {name: Stepfold.TooLarge, message: "` has more data than fits"}, calls: [1, 1, 1, 2]}

- name: a-large-loop-takes-a-list-that-only-just-fits
  workflow: |
    actions:
      - {name: ids, component: "kit:rows", vars: {n: 250, width: 1008}}
      - name: row
        component: each
        large: true
        vars: {items: "{{ ids.items }}"}
        actions: [{name: d, component: "kit:double", vars: {n: "{{ row.index }}"}}]
      - {name: e, component: "kit:double", large: true, on_error: continue, each: {items: "{{ ids.items }}", skip: 1}, vars: {n: "{{ index }}"}}
      - name: again
        component: each
        large: true
        vars: {items: "{{ ids.items }}"}
        actions:
          - {name: total, component: var, vars: {var: n, value: "{{ total.n | default:0 | add:again.index }}"}}
          - {name: pause, component: sleep, vars: {for: 1s}}
    outputs: {last: "{{ d.n }}", count: "{{ e.n | length }}", total: "{{ total.n }}"}
  expect: {output: {last: 498, count: 249, total: 31125}}

- name: the-lists-of-a-few-pages-may-add-up-to-more-than-a-history
  workflow: |
    actions:
      - name: pages
        component: loop
        vars: {until: "{{ pages.index | eq:7 }}", max: 10}
        actions:
          - {name: ids, component: "kit:rows", vars: {n: 800, width: 0}}
          - {name: naps, component: sleep, each: {items: "{{ ids.items }}"}, vars: {for: 1s}}
    outputs: {last: "{{ pages.index }}"}
  expect: {output: {last: 7}, elapsed: 6400}

- name: a-child-with-a-long-input-still-fails-with-its-own-error
  files:
    picky.yaml: |
      - {name: no, component: "kit:refuse", vars: {message: not these}}
  workflow: |
    - {name: ids, component: "kit:rows", vars: {n: 4000, width: 30}}
    - {name: one, component: picky, on_error: continue, vars: {rows: "{{ ids.items }}"}}
    - {name: many, component: picky, each: {items: [1]}, vars: {rows: "{{ ids.items }}"}}
    - {name: end, component: "kit:echo", always: true, vars: {value: "{{ one.error.message }}, {{ run.error }}"}}
  expect: {error: {name: Refused, step: "no"}, calls: [4000, not these, not these, "not these, not these"]}

- name: the-bound-of-an-inner-loop-is-not-that-of-the-large-block-around-it
  workflow: |
    actions:
      - {name: rows, component: "kit:rows", vars: {n: 30, width: 1}}
      - name: row
        component: each
        large: true
        vars: {items: "{{ rows.items }}"}
        actions:
          - name: passes
            component: loop
            vars: {until: false, max: 100}
            actions: [{name: sum, component: "kit:echo", vars: {value: "{{ sum.value | default:0 | add:1 }}"}}]
    outputs: {sum: "{{ sum.value }}"}
  expect: {output: {sum: 3000}}
