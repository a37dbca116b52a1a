// Prints each error that Khronos's validator finds: node validate.js VALIDATOR_FOLDER FILE...
const fs = require("fs");
const validator = require(process.argv[2]);

(async () => {
  for (const file of process.argv.slice(3)) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    for (const issue of report.issues.messages.filter((each) => each.severity === 0)) {
      console.log(`${file}: ${issue.pointer}: ${issue.message}`);
      process.exitCode = 1;
    }
  }
})();
