"""Each vendor's wire format, for the scripted server's neutral turns."""

import json

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 200, 50
TOKENS = INPUT_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS  # Of each request.


def _named_frame(event):
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def _through_toolbox(turn, prefix=""):
    if turn.get("tool") == "report":
        return {"text": f"Here it is.\n```json\n{json.dumps(turn['arguments'])}\n```"}
    ours = turn.get("tool") in ("shell", "write", "edit", "look")
    return turn | {"tool": f"{prefix}hora_{turn['tool']}"} if ours else turn


class Messages:
    """Anthropic's streaming format."""

    frame = staticmethod(_named_frame)
    TOOLS = {"shell": "mcp__hora__shell", "report": "StructuredOutput", "write": "Write", "look": "Read"}  # noqa: RUF012

    @staticmethod
    def position(request):
        """The opening of the conversation, and how many turns the model has had."""
        roles = [message["role"] for message in request["messages"]]
        turns = roles.count("assistant")
        opening = request["messages"][: roles.index("assistant") if turns else None]
        return json.dumps(opening, ensure_ascii=False), turns

    @staticmethod
    def results(request):
        contents = [message["content"] for message in request["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [block["content"] for block in blocks if block["type"] == "tool_result"]

    @staticmethod
    def error(turn):
        return {"type": "error", "error": {"type": turn["kind"], "message": turn["message"]}}

    @classmethod
    def events(cls, request, turn, number):
        if "tool" in turn:
            name, arguments = cls.TOOLS.get(turn["tool"], turn["tool"]), dict(turn["arguments"])
            if turn["tool"] in ("write", "look"):
                arguments["file_path"] = arguments.pop("path")
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
        usage = {"input_tokens": INPUT_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 0}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        stop = {"stop_reason": "tool_use" if "tool" in turn else "end_turn"}
        return [
            {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]


class Responses:
    """OpenAI's."""

    frame = staticmethod(_named_frame)

    @staticmethod
    def position(request):
        items = request["input"]
        own = [n for n, item in enumerate(items) if item.get("role") == "assistant" or item["type"].endswith("_call")]
        return json.dumps([item.get("content") for item in items[: own[0] if own else None]]), len(own)

    @staticmethod
    def results(request):
        return [item["output"] for item in request["input"] if item["type"].endswith("_call_output")]

    @staticmethod
    def error(turn):
        return {"error": {"type": turn["kind"], "code": turn["kind"], "message": turn["message"], **turn["details"]}}

    @staticmethod
    def events(request, turn, number):
        if "tool" in (turn := _through_toolbox(turn)):
            item = {"type": "function_call", "call_id": f"call_{number}", "name": turn["tool"]}
            item["arguments"] = json.dumps(turn["arguments"])
        else:
            item = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
            item["content"] = [{"type": "output_text", "text": turn["text"]}]
        usage = {"input_tokens": TOKENS - OUTPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": TOKENS}
        return [
            {"type": "response.created", "response": {"id": f"resp_{number}"}},
            {"type": "response.output_item.added", "item": item},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
        ]


class Gemini:
    """Google's."""

    @staticmethod
    def frame(event):
        return f"data: {json.dumps(event)}\r\n\r\n"

    @staticmethod
    def position(request):
        roles = [content["role"] for content in request["contents"]]
        turns = roles.count("model")
        return json.dumps(request["contents"][0]["parts"][0]), turns

    @staticmethod
    def results(request):
        return [each["parts"] for each in request["contents"] if "functionResponse" in each["parts"][0]]

    @staticmethod
    def error(turn):
        return {
            "error": {"code": turn["status"], "status": turn["kind"], "message": turn["message"], **turn["details"]}
        }

    @staticmethod
    def events(request, turn, number):
        if "tool" in (turn := _through_toolbox(turn, "mcp_hora_")):
            parts = [{"functionCall": {"name": turn["tool"], "args": turn["arguments"]}}]
        else:
            parts = [{"text": text} for text in (turn["text"][:2], turn["text"][2:4], turn["text"][4:])]
        events = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
        events[-1]["candidates"][0]["finishReason"] = "STOP"
        usage = {"promptTokenCount": TOKENS - OUTPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        events[-1]["usageMetadata"] = usage | {"totalTokenCount": TOKENS}
        return events


def dialect_of(path):
    endings = {"/v1/messages": Messages, "/responses": Responses, ":streamGenerateContent": Gemini}
    return next((dialect for ending, dialect in endings.items() if path.endswith(ending)), None)
