id: aircomp_learning
label: Learning
category: '[AirComp]'
flags: [show_id, not_dsp, disable_bypass, python]

parameters:
-   id: task
    label: Task
    dtype: string
    default: digits
    options: [digits, softmax, svm, lasso, elastic-net, lad, mnist]
    option_labels: [digits, softmax, svm, lasso, elastic-net, lad, mnist]
-   id: devices
    label: Devices
    dtype: int
    default: '10'
-   id: rounds
    label: Rounds
    dtype: int
    default: '200'
-   id: update
    label: Update
    dtype: enum
    default: auto
    options: [auto, sign, soft, subgradient]
    option_labels: [Auto, Sign, Soft, Subgradient]
-   id: preset
    label: Preset
    dtype: enum
    default: none
    options: [none, csc-fast]
    option_labels: [None, CSC-Fast]
    hide: ${ 'part' if preset == 'none' else 'none' }
-   id: seed
    label: Seed
    dtype: int
    default: '1'
    hide: part
-   id: evaluate_every
    label: Evaluate Every (rounds)
    dtype: raw
    default: None
    hide: part
-   id: data
    label: File or Folder
    category: Data
    dtype: file_open
    default: ''
    hide: ${ 'part' if task != 'digits' or data else 'all' }
-   id: target
    label: Target Column
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or target else 'all' }
-   id: ignore
    label: Ignored Columns
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or ignore else 'all' }
-   id: categories
    label: Category Columns
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or categories else 'all' }
-   id: device_column
    label: Device Column
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or device_column else 'all' }
-   id: separator
    label: Separator
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or separator else 'all' }
-   id: decimal
    label: Decimal Mark
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or decimal else 'all' }
-   id: header_line
    label: Header Line
    category: Data
    dtype: raw
    default: None
    hide: ${ 'part' if task not in ('digits', 'mnist') or header_line is not None else 'all' }
-   id: first_line
    label: First Line
    category: Data
    dtype: raw
    default: None
    hide: ${ 'part' if task not in ('digits', 'mnist') or first_line is not None else 'all' }
-   id: last_line
    label: Last Line
    category: Data
    dtype: raw
    default: None
    hide: ${ 'part' if task not in ('digits', 'mnist') or last_line is not None else 'all' }
-   id: encoding
    label: Encoding
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or encoding else 'all' }
-   id: sheet
    label: Sheet or Variable
    category: Data
    dtype: string
    default: ''
    hide: ${ 'part' if task not in ('digits', 'mnist') or sheet else 'all' }
-   id: samples
    label: Most Rows
    category: Data
    dtype: raw
    default: None
    hide: part
-   id: partition
    label: Partition
    category: Data
    dtype: enum
    default: equal
    options: [equal, label, dirichlet]
    option_labels: [Equal, By label, Dirichlet]
    hide: part
-   id: concentration
    label: Concentration
    category: Data
    dtype: real
    default: '0.5'
    hide: ${ 'part' if partition == 'dirichlet' else 'all' }
-   id: batch
    label: Batch (rows)
    category: Data
    dtype: raw
    default: None
    hide: part
-   id: step
    label: Step Size
    category: Steps
    dtype: raw
    default: None
    hide: part
-   id: step_rule
    label: Step Rule
    category: Steps
    dtype: enum
    default: auto
    options: [auto, constant, inverse-sqrt, inverse, slow-inverse, normalised, strongly-convex]
    option_labels: [The task's, Constant, Inverse square root, Inverse, Slow inverse, Normalised,
        Strongly convex]
    hide: part
-   id: averaging
    label: Averaging
    category: Steps
    dtype: enum
    default: auto
    options: [auto, none, step-weighted, k-weighted, tail]
    option_labels: [The task's, None, Weighted by step, Weighted by round, Tail]
    hide: part
-   id: whiten
    label: Whiten Features
    category: Steps
    dtype: enum
    default: auto
    options: [auto, always, never]
    option_labels: [Unless a step is given, Always, Never]
    hide: ${ 'part' if task != 'mnist' else 'all' }
-   id: momentum
    label: Momentum
    category: Steps
    dtype: real
    default: '0'
    hide: ${ 'part' if preset == 'none' else 'all' }
-   id: fraction
    label: Fraction Sent
    category: Steps
    dtype: real
    default: '1'
    hide: ${ 'part' if preset == 'none' else 'all' }
-   id: local_steps
    label: Local Steps
    category: Steps
    dtype: int
    default: '1'
    hide: ${ 'part' if preset == 'none' else 'all' }
-   id: local_step
    label: Local Step Size
    category: Steps
    dtype: raw
    default: None
    hide: ${ 'part' if local_steps != 1 or preset != 'none' else 'all' }
-   id: radius
    label: Projection Radius
    category: Steps
    dtype: raw
    default: None
    hide: part
-   id: l1
    label: L1 Penalty
    category: Model
    dtype: raw
    default: None
    hide: ${ 'part' if task != 'mnist' or l1 else 'all' }
-   id: l2
    label: L2 Penalty
    category: Model
    dtype: raw
    default: None
    hide: ${ 'part' if task != 'mnist' or l2 else 'all' }
-   id: huber
    label: Huber Width
    category: Model
    dtype: real
    default: '0'
    hide: ${ 'part' if task != 'mnist' or huber else 'all' }
-   id: torch_device
    label: PyTorch Device
    category: Model
    dtype: string
    default: cpu
    hide: ${ 'part' if task not in ('digits', 'softmax', 'svm', 'lasso', 'elastic-net', 'lad') else 'all' }
-   id: precision
    label: Precision
    category: Model
    dtype: enum
    default: float32
    options: [float32, bfloat16]
    option_labels: [float32, bfloat16]
    hide: ${ 'part' if task not in ('digits', 'softmax', 'svm', 'lasso', 'elastic-net', 'lad') else 'all' }

value: |-
    ${ aircomp.LearningSettings(task=task, devices=devices, rounds=rounds,
        update=None if update == 'auto' else update, seed=seed, evaluate_every=evaluate_every,
        data=data or None, target=target or None, ignore=ignore, categories=categories,
        separator=separator or None, decimal=decimal or None, header_line=header_line,
        first_line=first_line, last_line=last_line, encoding=encoding or None, sheet=sheet or None,
        device_column=device_column or None, samples=samples, partition=partition,
        concentration=concentration if partition == 'dirichlet' else 0.5,
        whiten=None if whiten == 'auto' or task == 'mnist' else whiten == 'always',
        batch=batch, step=step,
        step_rule=None if step_rule == 'auto' else step_rule,
        averaging=None if averaging == 'auto' else averaging,
        local_step=local_step if local_steps != 1 or preset != 'none' else None,
        radius=radius, l1=l1, l2=l2, huber=huber,
        **dict() if task in ('digits', 'softmax', 'svm', 'lasso', 'elastic-net', 'lad')
        else dict(torch_device=torch_device, precision=precision),
        **dict(momentum=momentum, fraction=fraction, local_steps=local_steps) if preset == 'none'
        else aircomp.learning_defaults(preset)) }

asserts:
- ${ 1 <= devices <= 100000 }
- ${ rounds >= 1 }
- ${ seed >= 0 }
- ${ step is None or step > 0 }
- ${ 0 <= momentum < 1 }
- ${ 0 < fraction <= 1 }
- ${ 1 <= local_steps <= 10000 }
- ${ batch is None or batch >= 1 }
- ${ partition != 'dirichlet' or 1e-3 <= concentration <= 1e6 }

templates:
    imports: from gnuradio import aircomp
    # A hidden field may keep an old value, which is not passed on.
    # The names are quoted, or Companion would take them for variables that this one depends on.
    var_make: |-
        aircomp.shorten_tracebacks()
        self.${id} = ${id} = aircomp.LearningSettings(**{
            'task': ${task},
            'devices': ${devices},
            'rounds': ${rounds},
            'update': ${ None if update == 'auto' else repr(update) },
            'seed': ${seed},
            'evaluate_every': ${evaluate_every or None},
            'data': ${data} or None,
            'target': ${target} or None,
            'ignore': ${ignore} or None,
            'device_column': ${device_column} or None,
            'categories': ${categories} or None,
            'separator': ${separator} or None,
            'decimal': ${decimal} or None,
            'header_line': ${header_line or None},
            'first_line': ${first_line or None},
            'last_line': ${last_line or None},
            'encoding': ${encoding} or None,
            'sheet': ${sheet} or None,
            'samples': ${samples or None},
            'partition': '${partition}',
            'concentration': ${ concentration if partition == 'dirichlet' else 0.5 },
            'batch': ${batch or None},
            'step': ${step or None},
            'step_rule': ${ None if step_rule == 'auto' else repr(step_rule) },
            'averaging': ${ None if averaging == 'auto' else repr(averaging) },
        % if preset == 'none':
            'momentum': ${momentum},
            'fraction': ${fraction},
            'local_steps': ${local_steps},
        % else:
            **aircomp.learning_defaults('${preset}'),
        % endif
            'local_step': ${local_step or None}${ f' if ({local_steps}) != 1 else None' if preset == 'none' else '' },
            'whiten': ${ None if whiten == 'auto' else f"{whiten == 'always'} if {task} != 'mnist' else None" },
            'radius': ${radius or None},
            'l1': ${l1 or None},
            'l2': ${l2 or None},
            'huber': ${huber},
            **({} if ${task} in ('digits', 'softmax', 'svm', 'lasso', 'elastic-net', 'lad')
               else {'torch_device': ${torch_device}, 'precision': '${precision}'}),
        })

documentation: |-
    What to learn, from which data, with which steps. Give its ID to the Learner and to Edge \
    Devices. None, or a blank, leaves a choice to the task.

    With Auto, Update suits what the receiver gives: Sign for majority votes, Soft for soft \
    votes, and Subgradient for means. The Preset CSC-Fast sets that scheme's momentum, fraction \
    sent and local steps.

    Each task has data of its own. File or Folder replaces it with a table (CSV, .xlsx, Parquet, \
    .npy, .npz, .mat) or, for mnist, a folder of IDX files. A column is given by its name, or its \
    number from 1; put commas between several. Separator, Decimal Mark and the three Lines \
    are found from the file unless you set them; docs/data.md has the rules.

    For a model of your own, type FILE.py:FUNCTION as the Task; \
    running the flowgraph then runs that file.

    docs/learning.md describes the tasks, steps and partitions.

file_format: 1
