#!/usr/bin/env node
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CODE_CACHE, commandScript } from './script';

// V8 ignores bytecode that another version of it has made.
const cache = join(__dirname, CODE_CACHE);
const script = commandScript(__dirname, existsSync(cache) ? readFileSync(cache) : undefined);
(script.runInThisContext() as (load: NodeJS.Require, folder: string) => void)(require, __dirname);
