// lookup.js lookup|resolve4 NAME: connects to port 9000, through the C library or through c-ares.
const [method, name] = process.argv.slice(2);

require("dns")[method](name, (error, found) => {
	if (error) throw error;
	require("net").connect(9000, [found].flat()[0]).end();
});
