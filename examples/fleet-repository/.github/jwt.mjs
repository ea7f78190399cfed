// Prints the job's JWT. The bindings in environments/ say what it may do.
const { ACTIONS_ID_TOKEN_REQUEST_URL: url, ACTIONS_ID_TOKEN_REQUEST_TOKEN: token } = process.env;
const response = await fetch(`${url}&audience=caproute`, { headers: { authorization: `Bearer ${token}` } });
if (!response.ok) throw new Error(`GitHub gave no JWT: HTTP ${response.status}`);
console.log((await response.json()).value);
