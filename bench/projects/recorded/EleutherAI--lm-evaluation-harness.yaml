name: EleutherAI/lm-evaluation-harness
commit: 4e7e0d47f33b
field: language
group: tuning
framework: torch
calls:
- causal_lm
- dataset
- +accelerate.utils:get_max_memory
- +evaluate
- +sacrebleu
own_modules:
- lm_eval.__main__
- lm_eval.evaluator
by_hand: -e '.[hf]'
worked_on: 2026-02-06 2026-02-11 2026-02-13 2026-02-15 2026-02-24 2026-03-04 2026-03-05 2026-03-16 2026-03-17 2026-03-18
  2026-04-08 2026-04-26 2026-04-27 2026-04-29 2026-04-30 2026-05-03 2026-05-04 2026-05-05 2026-05-06 2026-05-11 2026-06-02
  2026-06-22 2026-06-24 2026-07-13 2026-08-09 2026-08-10 2026-08-11 2026-08-14 2026-08-20 2026-08-21
last_changed: '2026-08-21'
package: lm_eval
imports: absl accelerate.utils bigbench.api.util bs4 datasets.utils.metadata dill evaluate filelock html2text httpx huggingface_hub
  immutabledict iso639 jinja2 jsonlines lang_libs langcodes langdetect metrics more_itertools nltk numpy packaging.version
  pandas pkg_resources promptsource.templates pycountry pytablewriter pytest ray requests.adapters requests.exceptions
  rouge_score sacrebleu scipy.special scipy.stats sklearn.metrics spacy statsmodels.formula.api torch.nn.functional tqdm.asyncio
  tqdm_multiprocess.logger transformers.data.metrics.squad_metrics transformers.models.auto.modeling_auto typing_extensions
  vllm.lora.request wonderwords yaml zeno_client zstandard
readme: |-
  pip install ray
  pip install onnxruntime-genai-cuda
  pip install onnxruntime-genai-directml
files:
  pyproject.toml:
    changed: '2026-08-21'
    text: |
      [dependency-groups]
      dev = [{"include-group" = "dev1"}]
      dev1 = ["lm_eval[api]", "lm_eval[dev]", "lm_eval[hf]", "sentencepiece"]
      [project]
      name = "lm_eval"
      requires-python = ">=3.10"
      dependencies = ["datasets>=2.16.0", "numpy", "evaluate>=0.4.0", "jinja2", "pytablewriter", "rouge-score>=0.0.4", "sacrebleu>=1.5.0", "scikit-learn>=0.24.1", "sqlitedict", "dill", "word2number", "more_itertools", "typing_extensions", "tqdm>=4.59.0"]
      optional-dependencies = {"api" = ["requests", "aiohttp", "tenacity", "tqdm", "tiktoken"], "archiver" = ["jsonlines", "zstandard"], "hf" = ["transformers>=4.1", "torch>=1.8", "accelerate>=0.26.0", "peft>=0.2.0"], "vllm" = ["vllm>=0.18"], "gptq" = ["auto-gptq[triton]>=0.6.0"], "gptqmodel" = ["gptqmodel>=1.0.9"], "ipex" = ["optimum-intel"], "ibm_watsonx_ai" = ["ibm_watsonx_ai>=1.1.22", "python-dotenv"], "onnxruntime-genai" = ["onnxruntime-genai", "transformers", "numpy"], "litellm" = ["litellm>=1.60,<1.85", "aiohttp", "requests", "tenacity", "tqdm"], "optimum" = ["optimum[openvino]"], "habana" = ["optimum-habana"], "sparsify" = ["sparsify"], "acpbench" = ["lark>=1.1.9", "tarski[clingo]==0.8.2", "pddl==0.4.2", "kstar-planner==1.4.2"], "audiolm_qwen" = ["librosa", "soundfile"], "dev" = ["pytest>=9.0", "pytest-cov", "pytest-xdist", "requests", "aiohttp", "tenacity", "tqdm", "tiktoken", "sentencepiece"], "ifeval" = ["langdetect", "immutabledict", "nltk>=3.9.1"], "japanese_leaderboard" = ["emoji==2.14.0", "neologdn==0.5.3", "fugashi[unidic-lite]", "rouge_score>=0.1.2"], "longbench" = ["jieba", "fuzzywuzzy", "rouge"], "libra" = ["pymorphy2"], "math" = ["sympy>=1.12", "antlr4-python3-runtime==4.11", "math_verify[antlr4_11_0]"], "multilingual" = ["nagisa>=0.2.7", "jieba>=0.42.1", "pycountry"], "ruler" = ["nltk", "wonderwords", "scipy"], "sentencepiece" = ["sentencepiece>=0.1.98"], "discrim_eval" = ["statsmodels==0.14.4"], "unitxt" = ["unitxt==1.22.0"], "trackio" = ["trackio>=0.23.0"], "wandb" = ["wandb>=0.16.3", "pandas", "numpy"], "zeno" = ["pandas", "zeno-client"], "tasks" = ["lm_eval[discrim_eval]", "lm_eval[ifeval]", "lm_eval[japanese_leaderboard]", "lm_eval[longbench]", "lm_eval[libra]", "lm_eval[math]", "lm_eval[multilingual]", "lm_eval[ruler]"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=64.0"]
      build-backend = "setuptools.build_meta"
      [tool.uv]
      conflicts = [[{"extra" = "acpbench"}, {"extra" = "math"}], [{"extra" = "acpbench"}, {"extra" = "tasks"}], [{"extra" = "gptq"}, {"extra" = "vllm"}]]
    earlier:
      '2026-05-11': |
        [dependency-groups]
        dev = [{"include-group" = "dev1"}]
        dev1 = ["lm_eval[api]", "lm_eval[dev]", "lm_eval[hf]", "sentencepiece"]
        [project]
        name = "lm_eval"
        requires-python = ">=3.10"
        dependencies = ["datasets>=2.16.0", "numpy", "evaluate>=0.4.0", "jinja2", "pytablewriter", "rouge-score>=0.0.4", "sacrebleu>=1.5.0", "scikit-learn>=0.24.1", "sqlitedict", "dill", "word2number", "more_itertools", "typing_extensions", "tqdm>=4.59.0"]
        optional-dependencies = {"api" = ["requests", "aiohttp", "tenacity", "tqdm", "tiktoken"], "archiver" = ["jsonlines", "zstandard"], "hf" = ["transformers>=4.1", "torch>=1.8", "accelerate>=0.26.0", "peft>=0.2.0"], "vllm" = ["vllm>=0.18"], "gptq" = ["auto-gptq[triton]>=0.6.0"], "gptqmodel" = ["gptqmodel>=1.0.9"], "ipex" = ["optimum-intel"], "ibm_watsonx_ai" = ["ibm_watsonx_ai>=1.1.22", "python-dotenv"], "litellm" = ["litellm>=1.60,<1.85", "aiohttp", "requests", "tenacity", "tqdm"], "optimum" = ["optimum[openvino]"], "habana" = ["optimum-habana"], "sparsify" = ["sparsify"], "acpbench" = ["lark>=1.1.9", "tarski[clingo]==0.8.2", "pddl==0.4.2", "kstar-planner==1.4.2"], "audiolm_qwen" = ["librosa", "soundfile"], "dev" = ["pytest>=9.0", "pytest-cov", "pytest-xdist", "requests", "aiohttp", "tenacity", "tqdm", "tiktoken", "sentencepiece"], "ifeval" = ["langdetect", "immutabledict", "nltk>=3.9.1"], "japanese_leaderboard" = ["emoji==2.14.0", "neologdn==0.5.3", "fugashi[unidic-lite]", "rouge_score>=0.1.2"], "longbench" = ["jieba", "fuzzywuzzy", "rouge"], "libra" = ["pymorphy2"], "math" = ["sympy>=1.12", "antlr4-python3-runtime==4.11", "math_verify[antlr4_11_0]"], "multilingual" = ["nagisa>=0.2.7", "jieba>=0.42.1", "pycountry"], "ruler" = ["nltk", "wonderwords", "scipy"], "sentencepiece" = ["sentencepiece>=0.1.98"], "discrim_eval" = ["statsmodels==0.14.4"], "unitxt" = ["unitxt==1.22.0"], "trackio" = ["trackio>=0.23.0"], "wandb" = ["wandb>=0.16.3", "pandas", "numpy"], "zeno" = ["pandas", "zeno-client"], "tasks" = ["lm_eval[discrim_eval]", "lm_eval[ifeval]", "lm_eval[japanese_leaderboard]", "lm_eval[longbench]", "lm_eval[libra]", "lm_eval[math]", "lm_eval[multilingual]", "lm_eval[ruler]"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=64.0"]
        build-backend = "setuptools.build_meta"
        [tool.uv]
        conflicts = [[{"extra" = "acpbench"}, {"extra" = "math"}], [{"extra" = "acpbench"}, {"extra" = "tasks"}], [{"extra" = "gptq"}, {"extra" = "vllm"}]]
