// Runs a program built for wasm32-unknown-unknown. All that it gets from the host is a way to print.
import { readFileSync } from "node:fs";

const output = [];
const host = { put_byte: (byte) => output.push(byte) };
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
try {
    process.exitCode = instance.exports.main(0, 0);
} catch (trap) {
    console.error(trap);
    process.exitCode = 1;
}
process.stdout.write(Buffer.from(output));
