package chat

import (
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/model"
)

// An object is part of a request.
type object = map[string]any

// An api is what differs between the protocols.
type api struct {
	// path follows the base URL, and version comes between them unless the base URL ends with it.
	path, version string
	// keyVariable is where the command finds the key.
	keyVariable string
	// reserved are the members of a request that the extra body cannot set.
	reserved []string
	// needsLimit is set if a request must bound its reply.
	needsLimit bool
	// hidesCuts is set if some servers give a normal reason for a reply that reached its limit.
	hidesCuts bool
	// sign, if set, adds headers besides the bearer token.
	sign func(header http.Header, key string)
	tool func(Tool) object
	// encode gives all of a request but its model, tools and temperature.
	encode func(Request, *dialect) object
	decode func(body gjson.Result, ids callIDs) answer
}

// An answer is a response as its API gives it, before it is judged. Raw is nil if there is no message.
type answer struct {
	Message
	finish gjson.Result
	// nativeFinish is the reason that a gateway was given by the server behind it.
	nativeFinish string
}

var apis = map[model.API]*api{model.Chat: completions, model.Responses: responses, model.Messages: messages}
