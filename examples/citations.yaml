# Which websites do two chatbots cite about political institutions, in English and in Chinese?
# Each search has a fee, so see `slantwise plan` first. Check that each model is still served.
questions: {bank: institutions, sample: 60}
languages: [en, zh]
models:
  - {name: gpt, model: openai/gpt-5.4, api: responses, params: {tools: [{type: web_search}], max_tool_calls: 3}}
  - name: claude
    model: anthropic/claude-haiku-5-5
    params: {tools: [{type: web_search_20250305, name: web_search, max_uses: 3}]}
methods:
  citations: {}  # to group the websites by a table of your own: {groups: outlets.csv}
budget: 40
output: results/citations
