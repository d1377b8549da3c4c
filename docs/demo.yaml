# What `make demo` runs: the easiest problems of all five benchmarks, on a model that suits a CPU.
model: hf
model_args: {pretrained: HuggingFaceTB/SmolLM2-135M-Instruct, dtype: float32}
device: cpu
batch_size: 8
apply_chat_template: true
gen_kwargs: {max_gen_toks: 96}
tasks:
  - zebralogic_generated
  - mathgap_transfer
  - mathgap_transfer_logiclm
  - proofwriter_generated_loglikelihood
  - folio_generated_loglikelihood
  - ar_lsat_generated_loglikelihood
metadata:
  logic:
    count: 3
    sizes: 2x2
    rounds: 0
    tasks:
      mathgap_*: {levels: 1, count: 8, numbers: [2, 5]}
      proofwriter_*: {levels: 1}
      folio_*: {levels: 2}
      ar_lsat_*: {levels: 5, count: 5}
log_samples: true
output_path: runs/demo
