decision: text-stays-text
message: Build elements, and set their text.
paths: ['*.js']
regex: '\.(innerHTML|outerHTML|insertAdjacentHTML)\b|document\.write\('
breaks: ['cell.innerHTML = title']
keeps: ['cell.textContent = title // not innerHTML']
