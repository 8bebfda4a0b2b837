% Is there a reply to a given X and P that is not beaten? Goes with round.lp.

% Step 3, for some X'.
1 { put(reply,U,C) : cell(M,C) } 1 :- far(_,U), arity(M).
:- beaten.

% Display. The worlds of X', with their cells.
#show reply(U,C) : put(reply,U,C), C > 0.
