"""One round of GRPO for both roles of world rehearsal, on rows that this same model generated.

    orrery rollout suite/train --policy llm --rehearse-all --tasks 1 --repeat 16 --out round.jsonl ...
    orrery export round.jsonl --format rehearsal --out rows.jsonl
    accelerate launch -m orrery_env.recipes.rehearsal --rows rows.jsonl --model_name_or_path MODEL --output_dir run

Every option of transformers' TrainingArguments is taken too.
"""

import collections
import functools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, HfArgumentParser, Trainer, TrainingArguments

Row = dict[str, Any]


@dataclass
class Config(TrainingArguments):
    rows: str = field(default="", metadata={"help": "A file from `orrery export --format rehearsal`."})
    model_name_or_path: str = field(default="", metadata={"help": "The model that generated the rows."})
    epsilon: float = field(default=0.2, metadata={"help": "How far a token's probability may move, as a ratio."})

    learning_rate: float = 2e-6
    lr_scheduler_type: str = "constant"
    num_train_epochs: float = 1
    per_device_train_batch_size: int = 1
    per_device_eval_batch_size: int = 1
    gradient_accumulation_steps: int = 256
    logging_steps: float = 1
    remove_unused_columns: bool = False


def read(path: str, tokenizer: Any) -> Iterator[Row]:
    """Tokenize the rows that have something to teach: an advantage that is there, and is not 0."""
    with open(path, encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and (row := json.loads(line))["advantage"]:
                    yield _tokenize(row, tokenizer)
            except (KeyError, TypeError, ValueError) as error:
                raise ValueError(f"{path}, line {number}: not a usable rehearsal row: {error!r}") from error


def _tokenize(row: Row, tokenizer: Any) -> Row:
    render = functools.partial(tokenizer.apply_chat_template, tools=row["tools"] or None, tokenize=False)
    prompt, whole = render(row["prompt"], add_generation_prompt=True), render(row["prompt"] + row["completion"])
    if not whole.startswith(prompt):
        raise ValueError("the chat template rewrites a prompt once it is answered; use one that only appends")
    encode = functools.partial(tokenizer.encode, add_special_tokens=False)
    # What follows the end of the turn is the template's, not the model's.
    head, tail = encode(prompt), encode(whole.removeprefix(prompt).rstrip())
    return {"ids": torch.tensor(head + tail), "written": len(tail), "role": row["role"], "advantage": row["advantage"]}


def log_probabilities(model: Any, row: Row) -> torch.Tensor:
    """Return that of each token which the model wrote."""
    ids, written = row["ids"], row["written"]
    logits = model(input_ids=ids[None, :-1], logits_to_keep=written, use_cache=False).logits[0]
    return -torch.nn.functional.cross_entropy(logits.float(), ids[-written:], reduction="none")


class RehearsalTrainer(Trainer):
    """GRPO's clipped objective. TRL's trainer cannot take it, since that makes its own groups and advantages."""

    def __init__(self, model: Any, config: Config, rows: list[Row], tokenizer: Any) -> None:
        if config.per_device_train_batch_size != 1 or config.per_device_eval_batch_size != 1:
            raise ValueError("rows are long and go one at a time; set the batch with --gradient_accumulation_steps")
        super().__init__(model, config, _only, rows, processing_class=tokenizer)
        # The loss is a mean over one row, which Trainer must divide among the accumulated rows.
        self.model_accepts_loss_kwargs = False

    def train(self, *args: Any, **kwargs: Any) -> Any:
        # Each step is clipped against the model as it was when it wrote the rows.
        rows = self.train_dataset
        for row, before in zip(rows, self.predict(rows).predictions, strict=True):
            row["before"] = torch.tensor(before[: row["written"]])
        return super().train(*args, **kwargs)

    def prediction_step(self, model: Any, inputs: Row, *_: Any, **__: Any) -> tuple[None, torch.Tensor, None]:
        with torch.no_grad(), self.compute_loss_context_manager():
            return None, log_probabilities(model, self._prepare_inputs(inputs))[None], None

    def compute_loss(self, model: Any, inputs: Row, *_: Any, **__: Any) -> torch.Tensor:
        ratio = (log_probabilities(model, inputs) - inputs["before"]).exp()
        clipped = ratio.clamp(1 - self.args.epsilon, 1 + self.args.epsilon)
        return -torch.minimum(ratio * inputs["advantage"], clipped * inputs["advantage"]).mean()


def _only(rows: list[Row]) -> Row:
    return {**rows[0]}


def main(argv: Sequence[str] | None = None) -> None:
    [config] = HfArgumentParser(Config).parse_args_into_dataclasses(argv)
    if not (config.rows and config.model_name_or_path):
        raise SystemExit("give --rows and --model_name_or_path")
    tokenizer = AutoTokenizer.from_pretrained(config.model_name_or_path)
    rows = list(read(config.rows, tokenizer))
    if not rows:
        raise SystemExit(f"{config.rows}: no row has an advantage; a group's rewards must differ (see --repeat)")
    # An update this small is lost in 16-bit weights. --bf16 still computes in 16 bits.
    model = AutoModelForCausalLM.from_pretrained(config.model_name_or_path, dtype=torch.float32)
    trainer = RehearsalTrainer(model, config, rows, tokenizer)
    trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)
    trainer.save_model()
    if trainer.is_world_process_zero():
        print(json.dumps({"rows": collections.Counter(row["role"] for row in rows)}))


if __name__ == "__main__":
    main()
