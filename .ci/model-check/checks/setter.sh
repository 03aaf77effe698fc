# The LLM setter. So small a model writes no guest, and has to fail cleanly.
generate() {
  orrery generate --setter llm --model "$MODEL" --family stopping --count 1 --attempts 2 \
    --temperature 0 --max-tokens 48 --timeout 30m --retries 0 --input-price 1 --output-price 2 "$@"
}

OPENAI_API_KEY=wrong exits 1 generate --out envs
says 'refused the request .*HTTP 401'

# Each digit is a token.
head -c 16000 /dev/zero | tr '\0' 7 >long.txt
exits 1 generate --out too-long --corpus long.txt
says "does not fit the model's context"

exits 1 generate --out envs --max-cost 0.001
says 'spending cap'
test ! -e envs/spending.jsonl

exits 1 generate --out envs
says '0 bundles admitted, 1 rejected'
says '"attempts": 2' envs/rejects/stopping-0001.json
says '"prompt_tokens":[1-9][0-9]{3,},"completion_tokens":[1-9][0-9]*,("cached_tokens":[0-9]+,)?"cost":0\.0' envs/spending.jsonl

cp envs/spending.jsonl paid
exits 1 generate --out envs
says '1 from before'
cmp paid envs/spending.jsonl
