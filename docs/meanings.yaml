# The words for reference.py, which takes names, defaults and tasks from the code.
settings:
  seed: Picks the generated problems. It also seeds [sampling](../guides/backends.md#seeds), twins, and the guess and the judge of a solver loop.
  count: Generated problems per size or level. For `logic_fallacies`, triplets per fallacy and level; for a frontier, the replies in all.
  sizes: Houses by attributes, such as `4x4`. The default is 2x2 to 6x6, and it also selects among the official puzzles. For a frontier, its ladder.
  levels: The [difficulties](../benchmarks/fresh.md#what-a-level-measures) of other generated problems. For a frontier, its ladder.
  generator: 1 gives [the problems of release 0.2](../guides/upgrading.md). The paper's MathGAP families have only that one.
  split: '`"dev"`, or `"test"` for ProofWriter and AR-LSAT; or the split of your own data set.'
  order: '`"shuffled"` puts [MathGAP''s facts](../benchmarks/mathgap.md#order-and-distractors) in random order.'
  distractors: The number of irrelevant sentences.
  numbers: The range of stated numbers. A narrow range makes answers easier to guess.
  samples: Samples per problem.
  rounds: Verification turns, or the most refinements of a program. With 0 the first stands.
  backup: 'What answers when the solver gives no verdict: the plain task (`"cot"`), a `"random"` guess, or `"none"`.'
  refine: Logic-LM++ reviews `"all"` programs, or only the `"failed"` ones.
  backtrack: '`false` drops the judge of Logic-LM++, as in that paper''s Table 2.'
  problems: A file or data set of [your own problems](../guides/own-problems.md).
  columns: Our names for [its columns](../guides/own-problems.md#other-peoples-files).
  prompt: '[Your own prompt](../guides/own-problems.md#prompts), as a template or its file.'
  thinking: Whether to treat the model as [one that thinks](../guides/thinking.md).
  journal: The folder in which [replies are saved](../guides/running.md#resuming) as they arrive.
  journal_batch: Replies between saves, on back ends that only answer in batches. Unset, it is 1,024 on `sglang` and `trtllm`, 4,096 a replica on data-parallel `vllm`, and otherwise 256.
  model_id: Replaces the server's address or the checkpoint's path in the journal's key, for when those change between jobs. Give it from the first job on, and give new weights a new one.
  max_refused: The share of a task's problems that a [server may refuse](../guides/backends.md#when-a-server-fails).
  tasks: Maps a task's name, or a pattern, to [settings for it alone](../guides/running.md#settings).
metrics:
  acc: Right answers. In MathGAP the [last number](replies.md#the-last-number) counts, and for a grid it equals `puzzle_acc`. In `_bon` it is avg@k, the mean over samples.
  no_answer: Replies with no [readable answer](replies.md). They stay in every denominator.
  puzzle_acc: Puzzles with every cell right.
  cell_acc: All right cells over all cells, so large puzzles weigh more.
  puzzle_acc_small puzzle_acc_medium puzzle_acc_large puzzle_acc_xlarge: By search space (N!)^M, split at 10³, 10⁶ and 10¹⁰. `null` if the run has no such puzzle.
  puzzle_acc_lenient: '`puzzle_acc`, plus right grids in [other spellings or formats](replies.md#grids).'
  clue_acc: The mean share of a puzzle's clues that the answer satisfies; 0 for no answer. A clue about a missing or repeated value fails.
  acc_corrected: '`acc` with [corrected labels](../benchmarks/ar-lsat.md#errata).'
  acc_lenient: The [answer that the reply states](replies.md#the-stated-answer) is right, whatever numbers follow.
  acc_level_<n>: '`acc` among the problems of level *n*.'
  arithmetic_error: The answer is wrong, and [an equation](replies.md#error-analysis) is miscalculated.
  logic_error: The answer is wrong, the reply is finished, and it has at least one equation, all of them right.
  other_error: Any other wrong or missing answer, and one that only `acc_lenient` credits. `acc` and the three errors sum to 1.
  fallacy_<name>: How much more often [the bait](../guides/diagnosis.md#which-fallacy) is taken from a lure than from a gap, with a paired error. It can be negative.
  pass_at_n: "Any sample is right: the ZebraLogic paper's oracle."
  majority_acc: 'Self-consistency: the most frequent answer is right. Among grids, the sample whose cell values are most frequent, in sum, wins.'
  pass_at_<k>: pass@k for k = 1, 2, 4 and so on, by the unbiased estimator 1 − C(n−c, k) / C(n, k) for c right samples of n.
  majority_at_<k>: The vote, averaged over consecutive blocks of k samples.
  first_turn_acc: The accuracy before any further turn.
  solver_acc: Right verdicts over problems, with no backup.
  exec_rate: 'The execution rate: verdicts over problems.'
  exec_acc: Right verdicts over verdicts, or `null` if there are none.
  original_acc twin_acc: Accuracy on the originals, and on their [twins](../guides/twins.md).
  twin_gap: '`original_acc` minus `twin_acc`, with a paired error.'
  frontier frontier_low frontier_high: The [difficulty](../guides/frontier.md) at which the model is right half the time, not counting lucky guesses, and its 95% interval.
  input_tokens output_tokens: Mean tokens per problem, with all turns and the thinking; in `_bon`, per sample. `null` where the back end cannot tell.
  truncated: The share of replies that hit their token budget, or `null` likewise. Above 1% you are warned, with the setting to raise.
