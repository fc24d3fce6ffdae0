- name: all-run-at-once-and-keep-their-order
  files:
    slow.yaml: |
      - {name: nap, component: sleep, vars: {for: 1m}}
      - {name: d, component: "kit:double", vars: {n: "{{ var.n }}"}}
  workflow: |
    actions:
      - {name: base, component: "kit:double", vars: {n: 50}}
      - {name: all, component: slow, each: {items: "{{ var.n | range }}", concurrency: 43}, vars: {n: "{{ index | add:base.n }}"}}
    outputs: {ends: ["{{ all.n | first }}", "{{ all.n | at:30 }}", "{{ all.n | last }}"]}
  runs:
    - {input: {n: 43}, expect: {output: {ends: [200, 260, 284]}, elapsed: 60, steps: [{name: all, status: succeeded}]}}
    - {input: {n: 44}, expect: {output: {ends: [200, 260, 286]}, elapsed: 120}}
    - {input: {n: 0}, expect: {output: {ends: [null, null, null]}}}

- name: the-first-failure-is-the-element-s-own-and-stops-the-other-lanes
  workflow: |
    - name: row
      component: each
      vars: {items: "{{ 50 | range }}", concurrency: 50}
      actions:
        - {name: nap, component: sleep, vars: {for: "{{ row.output | eq:49 | when:'1s','1h' }}"}}
        - {name: bad, component: "kit:crash", vars: {message: "at {{ row.output }}"}}
  expect: {error: {name: ValueError, message: at 49, step: bad}, calls: [at 49], elapsed: 1}

- name: express-lanes-pause-and-go-on
  workflow: |
    actions:
      - name: nap
        component: sleep
        express: true
        on_error: continue
        each: {items: "{{ 130 | range }}", concurrency: "{{ var.width }}"}
        vars: {for: "{{ item | eq:100 | when:'soon','2m' }}"}
    outputs: {failed: "{{ nap.errors | pluck:'index' }}"}
  input: {width: 44}
  expect: {output: {failed: [100]}, elapsed: 360}

- name: a-wide-loop-is-undone
  workflow: |
    - {name: made, component: "kit:echo", each: {items: "{{ var.xs }}", concurrency: 41}, vars: {value: "{{ item }}"}, undo: {component: "kit:echo", vars: {value: "-{{ item }}"}}}
    - {name: stop, component: fail, vars: {message: "no"}}
  input: {xs: [1, 2]}
  expect: {error: {step: stop}, calls_sorted: [1, 2, "-1", "-2"]}

- name: elements-that-ended-with-the-failure-are-undone-too
  workflow: |
    - {name: made, component: "kit:flaky", each: {items: [a, b, bad, e], concurrency: 50}, vars: {key: "{{ item }}", failures: "{{ item | eq:'bad' | when:1,0 }}"}, undo: {component: "kit:echo", vars: {value: "-{{ item }}"}}}
  expect: {error: {step: made}, calls_sorted: [a, b, bad, e, "-a", "-b", "-e"]}

- name: batches-are-made-of-the-chosen-items
  workflow: |
    actions:
      - {name: b, component: "kit:echo", each: {items: "{{ var.xs }}", where: "{{ index | ne:1 }}", batch: 2}, vars: {value: ["{{ index }}", "{{ item }}"]}}
    outputs: {seen: "{{ b.value }}"}
  runs:
    - {input: {xs: [a, b, [c], d]}, expect: {output: {seen: [[0, [a, [c]]], [1, [d]]]}}}
    - {input: {xs: [[a]]}, expect: {output: {seen: [[0, [[a]]]]}}}
    - {input: {xs: []}, expect: {output: {seen: []}}}

- name: one-failure-too-many-stops-the-loop
  workflow: |
    actions:
      - {name: d, component: "kit:double", each: {items: "{{ var.xs }}", tolerate: 1}, vars: {n: "{{ item }}"}}
    outputs: {ns: "{{ d.n }}", failed: "{{ d.errors | pluck:'index' }}"}
  runs:
    - {input: {xs: [1, a, 3]}, expect: {output: {ns: [2, 6], failed: [1]}}}
    - input: {xs: [1, a, b, 4]}
      expect: {error: {name: Stepfold.TooManyFailures, message: "2 of the elements of `d` failed", step: d}, calls: [1]}

- name: a-block-tolerates-a-percentage-and-counts-afresh-when-retried
  workflow: |
    - name: row
      component: each
      retry: {count: 2}
      vars: {items: [a, b, c, d], tolerate: 25%}
      actions: [{name: f, component: "kit:flaky", vars: {key: "{{ row.output }}", failures: "{{ row.index | lt:2 | when:1,0 }}"}}]
  expect: {calls: [a, b, a, b, c, d]}

- name: a-loop-that-tolerates-may-stand-in-the-handler-of-another
  workflow: |
    actions:
      - name: g
        component: group
        actions:
          - name: a
            component: "kit:double"
            each: {items: "{{ var.xs }}", tolerate: 1}
            vars: {n: "{{ item }}"}
            undo: {component: "kit:double", vars: {n: 0}}
        on_error:
          - actions:
              - {name: b, component: "kit:double", each: {items: [1, 2], concurrency: 2, tolerate: 1}, vars: {n: "{{ item }}"}}
    outputs: {ns: "{{ b.n }}"}
  input: {xs: [x, y]}
  expect: {output: {ns: [2, 4]}}

- name: a-percentage-is-at-most-a-hundred
  workflow: |
    - {name: a, component: "kit:echo", each: {items: [1], tolerate: 120%}}  # error

- name: a-file-needs-a-format-that-is-known
  workflow: |
    - {name: a, component: "kit:echo", each: {from: {bucket: data, key: rows.txt}}}  # error

- name: bulky-elements-still-run-at-once
  workflow: |
    - {name: made, component: "kit:rows", large: true, vars: {n: 12, width: 20000}}
    - {name: nap, component: sleep, each: {items: "{{ made.items }}", concurrency: 12}, vars: {for: 1m}}
  expect: {elapsed: 60}

- name: a-wide-loop-may-stand-in-a-body-that-is-written-twice
  workflow: |
    - name: outer
      component: each
      retry: {count: 2, delay: 2, errors: [Stepfold.Timeout]}
      vars: {items: [1], concurrency: 2}
      actions:
        - name: inner
          component: each
          retry: {count: 3, delay: 2}
          on_error: [{then: fail}]
          vars: {items: [4, 5], concurrency: 50}
          actions: [{name: nap, component: sleep, timeout: 5s, vars: {until: "{{ run.now | time_add:1 }}"}, on_error: [{errors: [Exception]}]}]
    - {name: end, component: "kit:echo", always: true, vars: {value: "{{ run.error_name }}"}}
  expect: {elapsed: 1, calls: [""]}

- name: a-cancel-waits-for-the-express-runs-of-all-lanes-and-undoes-their-steps
  workflow: |
    - name: row
      component: each
      express: true
      vars: {items: [1, 2, 3], concurrency: 100}
      actions:
        - {name: nap, component: sleep, vars: {for: "{{ row.output }}0s"}}
        - {name: a, component: "kit:double", vars: {n: "{{ row.output }}"}, undo: {component: "kit:echo", vars: {value: "-{{ a.n }}"}}}
    - {name: end, component: "kit:echo", always: true, vars: {value: end}}
  args: [--cancel-at, 15s]
  expect: {status: cancelled, calls: [1, 2, 3, "-6", "-4", "-2", end]}

- name: a-failure-waits-for-the-express-runs-of-other-lanes-and-undoes-their-steps
  workflow: |
    - name: row
      component: each
      express: true
      vars: {items: "{{ 42 | range }}", concurrency: 100}
      actions:
        - {name: nap, component: sleep, if: "{{ row.output | eq:41 }}", vars: {for: 20s}}
        - {name: a, component: "kit:double", if: "{{ row.output | gte:40 }}", vars: {n: "{{ row.output }}"}, undo: {component: "kit:echo", vars: {value: "-{{ a.n }}"}}}
        - {name: soon, component: sleep, if: "{{ row.output | eq:0 }}", vars: {for: 5s}}
        - {name: bad, component: fail, if: "{{ row.output | eq:0 }}", vars: {name: Broken, message: "no"}}
    - {name: end, component: "kit:echo", always: true, vars: {value: end}}
  expect: {error: {name: Broken, step: bad}, calls: [40, 41, "-82", "-80", end]}
