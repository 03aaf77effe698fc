"""Makes a tokenizer and a tiny model from demonstrations alone."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import (
    DataCollatorForSeq2Seq,
    PreTrainedTokenizerFast,
    Qwen3Config,
    Qwen3ForCausalLM,
    Trainer,
    TrainingArguments,
    set_seed,
)

_MARKS = ["<|pad|>", "<|user|>", "<|assistant|>", "<|tool|>", "<|end|>"]

# It names the tools and leaves out their schemas, which would be most of an episode.
_TEMPLATE = (
    "{% if tools %}Tools: {{ tools | map(attribute='function.name') | join(', ') }}.{% endif %}"
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content or '' }}"
    "{% for call in m.tool_calls or [] %}<call>{{ call.function | tojson }}</call>{% endfor %}"
    "{% if m.role == 'assistant' %}<|end|>{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
_REPLY = {
    "defaults": {"role": "assistant"},
    "start_anchor": "<|assistant|>",
    "fields": {
        "tool_calls": {
            "open": "<call>",
            "close": "</call>",
            "repeats": True,
            "content": "json",
            "transform": {"type": "function", "function": "{content}"},
        },
        "content": {"close": "<|end|>", "content": "text"},
    },
}


def _tokenizer(rows: Sequence[dict[str, Any]]) -> Any:
    """Learn whole phrases, so that episodes are short. Digits stay apart, so a number must be read."""
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(r" -?\d|(?<= \d| -\d)\d"), "isolated"),
            pre_tokenizers.Split("\n\n", "merged_with_previous"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    core.decoder = decoders.ByteLevel()
    # One instruction of each rendering. What few of them say stays in pieces, as a new rendering's words will.
    texts = []
    for row in {row["name"]: row for row in rows}.values():
        texts += [
            f"Tools: {', '.join(tool['function']['name'] for tool in row['tools'])}.",
            row["messages"][0]["content"],
        ]
    for row in rows[:: max(len(rows) // 200, 1)]:
        for message in row["messages"][1:]:
            texts += [message["content"], *(json.dumps(call["function"]) for call in message.get("tool_calls", ()))]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    learner = trainers.BpeTrainer(vocab_size=4096, min_frequency=3, initial_alphabet=alphabet, show_progress=False)
    core.train_from_iterator(texts, learner)
    core.add_special_tokens(_MARKS)
    core.add_tokens(["<call>", "</call>"])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token="<|end|>", pad_token="<|pad|>", chat_template=_TEMPLATE
    )
    tokenizer.response_template = _REPLY
    return tokenizer


def _model(tokenizer: Any) -> Any:
    config = Qwen3Config(
        vocab_size=len(tokenizer),
        hidden_size=160,
        intermediate_size=480,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=4,
        head_dim=40,
        # Rewards find one digit among a dozen tokens much sooner than among a hundred.
        use_sliding_window=True,
        sliding_window=12,
        max_window_layers=0,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    return Qwen3ForCausalLM(config)


def main(demonstrations: str, folder: str, seed: str) -> None:
    set_seed(int(seed))
    rows = [json.loads(line) for line in Path(demonstrations).read_bytes().splitlines()]
    tokenizer = _tokenizer(rows)
    model = _model(tokenizer)
    examples = []
    for row in rows:
        # TRL asks for one more message after the last result.
        messages = [*row["messages"], {"role": "assistant", "content": ""}]
        ids = tokenizer.apply_chat_template(messages, tools=row["tools"])["input_ids"]
        examples.append({"input_ids": ids, "labels": ids})
    tokens = sum(len(example["input_ids"]) for example in examples)
    print(f"{model.num_parameters():,} weights and a vocabulary of {len(tokenizer):,}")
    print(f"{len(rows):,} plays of {tokens:,} tokens in all")
    config = TrainingArguments(
        folder,
        num_train_epochs=1,
        per_device_train_batch_size=8,
        learning_rate=2e-3,
        warmup_steps=0.05,
        logging_steps=0.1,
        seed=int(seed),
        use_cpu=True,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    collator = DataCollatorForSeq2Seq(tokenizer)
    trainer = Trainer(model, config, collator, train_dataset=examples, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main(*sys.argv[1:])
