% The fewest copies of classes with which every count vector has an equivalent.
% Input: class(C); spare(S), the most copies beyond one for each class;
%   vector(V,D): vector V, of one class and relation, is of the kind D;
%   essential(V,I,C): its I-th count is of class C;
%   option(D,O): O is a vector equivalent to those of kind D; has(D,O,I,N): its I-th count is N.
#defined vector/2. #defined essential/3. #defined option/2. #defined has/4.

% Generate. An option for each vector, and a class for each count that is not essential.
1 { pick(V,O) : option(D,O) } 1 :- vector(V,D).
wants(V,I,N) :- vector(V,D), pick(V,O), has(D,O,I,N).
1 { fills(V,I,C) : class(C), not essential(V,_,C) } 1 :- wants(V,I,_), not essential(V,I,_).

% Define. extra(C,N): class C has an N-th copy, where N > 1.
count(V,C,N) :- wants(V,I,N), essential(V,I,C).
count(V,C,N) :- wants(V,I,N), fills(V,I,C).
extra(C,N) :- count(_,C,N), N > 1.
extra(C,N-1) :- extra(C,N), N > 2.

% Test
:- vector(V,_), class(C), 2 { fills(V,I,C) }.
:- spare(S), #count { C,N : extra(C,N) } > S.
#minimize { 1,C,N : extra(C,N) }.

% Display
#show count/3.
