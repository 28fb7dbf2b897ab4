import { readPublished } from "../../bench/published.js";
import { project } from "./project.js";

/** A made-up run, in the columns of the published ones. */
const DATA = {
  "runs.csv": `run,wall_seconds,cost_usd,plan_write_seconds,sonnet_output_tokens,haiku_output_tokens
tiny,400,2,50,18000,0
`,
  "agents.csv": `run,role,model,label,calls,seconds,lines,peak_context,cache_read,cache_write,output_estimate
tiny,builder,sonnet,T1,3,100,7,14677,20000,10000,3000
tiny,builder,sonnet,T2,2,40,14,8677,5000,4000,4000
tiny,reviewer,sonnet,a,2,30,,6677,5000,2000,
tiny,fixer,sonnet,a,2,10,,5677,5000,1000,
tiny,final-reviewer,opus,final,2,20,,7677,5000,3000,
`,
};

export const publishedIn = (context) => readPublished(project(context, DATA, { init: false }).root);
